"""Outside detectors in a site's commands. A scripted server stands in for the detector."""

import json
from io import BytesIO

import numpy as np
from PIL import Image

from cxrdraft.findings.outside.calibration import FILE
from detector_samples import answering, written
from pacs_servers import peer


def test_calibrate_improve_and_evaluate_use_the_named_detector(run, pixels, tmp_path, monkeypatch):
    """The films differ in one pixel, which only the detector knows to look at."""
    for has in (0, 1):
        greys = np.uint8(pixels[::2, ::2] * 255)
        greys[120, 115] = 200 + has
        Image.fromarray(greys).save(tmp_path / f"{has}.png")
    splits = ["val"] * 10 + ["test"] * 10
    rows = [f"{n},{split},{n % 2}.png,{n % 2}" for n, split in enumerate(splits)]
    (tmp_path / "site.csv").write_text("\n".join(["study,split,image,effusion", *rows]))

    def detect(request):
        has = Image.open(BytesIO(request.body)).getpixel((115, 120)) - 200
        return answering({"name": "Effusion", "probability": 0.01 + 0.1 * has})

    def stated(model):
        results = json.loads(run("evaluate", *site, "--model", model, "--json", "--neighbours", 0))
        sources = results["detectors"]["pleural_effusion"]
        assert sources["Acme"]["auroc"]["value"] == 1
        return {name: (s["stated"], s["wrongly_stated"]) for name, s in sources.items()}

    site = "--corpus", tmp_path / "site.csv", "--device", "cpu"
    with peer() as server:
        server.answer = detect
        monkeypatch.setenv("CXRDRAFT_DETECTOR", str(written(tmp_path, name="Acme", url=server.url)))
        printed = run("calibrate", *site, "--model", "fast", "--out", tmp_path / "calibrated")
        assert "cxrdraft 0." in printed and "Acme" in printed
        together = stated(tmp_path / "calibrated")
        assert together["together"] == together["Acme"] == (5, 0) != together["cxrdraft"]

        run("improve", *site, "--model", "fast", "--out", tmp_path / "improved")
    comparison = json.loads((tmp_path / "improved" / "comparison.json").read_text())
    corrections = comparison["measures"]["corrections_vs_template"]
    assert (corrections["current"]["value"], corrections["new"]["value"]) == (1, 0)
    assert (tmp_path / "improved" / FILE).is_file()
