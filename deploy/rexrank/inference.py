"""The script that a ReXrank submission needs: python inference.py INPUT.json OUTPUT.json IMAGES"""

import sys
from pathlib import Path

import typer

from cxrdraft import CxrdraftError, Drafter
from cxrdraft.evaluation.rexrank import predict


def main(
    input_json_file: Path,
    output_json_file: Path,
    img_root_dir: Path,
    model: Path | None = None,
    index: Path | None = None,
) -> None:
    """Draft each study of ReXrank's list."""
    try:
        predict(input_json_file, output_json_file, img_root_dir, Drafter.load(model, index))
    except (CxrdraftError, OSError) as error:
        sys.exit(f"cxrdraft: {error}")


if __name__ == "__main__":
    typer.run(main)
