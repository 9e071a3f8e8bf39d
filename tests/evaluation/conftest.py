import pytest
from typer.testing import CliRunner

from cxrdraft.cli import build
from fast_model import commands_use_fast


@pytest.fixture(scope="session")
def run():
    """Runs a command, and gives what it printed."""

    def run(*arguments):
        result = CliRunner().invoke(build(), [str(a) for a in arguments], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture(scope="session")
def site(tmp_path_factory, pixels):
    """Crops of the real chest, with made-up reports: 4 to test, 2 to tune and 6 to train on."""
    from PIL import Image

    folder = tmp_path_factory.mktemp("site")
    reports = [
        "0,0,The heart is normal in size. Both lungs are clear and there is no pleural effusion.",
        "1,0,The heart appears enlarged. No pleural effusion is seen on either side today.",
        "0,1,A pleural effusion is seen. It is unchanged from the prior film. </script><b>",
    ]
    rows = ["study,split,image,cardiomegaly,pleural_effusion,findings"]
    for i, split in enumerate(["test"] * 4 + ["val"] * 2 + ["train"] * 6):
        Image.fromarray((pixels[i : -1 - i : 2, 2 * i :: 2] * 255).astype("uint8")).save(
            folder / f"{i}.png", compress_level=1
        )
        rows.append(f"{i},{split},{i}.png,{reports[i % 3]}")
    (folder / "manifest.csv").write_text("\n".join(rows))
    return folder
