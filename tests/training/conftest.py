import csv
import shutil

import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def site(tmp_path_factory, pixels):
    """Copies of a real chest, half with a bright spot: with reports, and with labels alone."""
    folder, random = tmp_path_factory.mktemp("site"), np.random.default_rng(0)
    chest = np.asarray(Image.fromarray(pixels).resize((256, 256)))
    y, x = np.mgrid[:256, :256]
    reported = [["study", "split", "image", "lung_opacity", "findings"]]
    labelled = [["study", "split", "image", "lung_opacity", "view"]]
    for i in range(32):
        spot = (i % 2) * 0.6 * np.exp(-((x - 70) ** 2 + (y - 110) ** 2) / 900)
        shown = (chest + spot + random.normal(0, 0.01, chest.shape)).clip(0, 1)
        Image.fromarray((shown * 255).astype(np.uint8)).save(folder / f"{i}.png")
        text = ["No focal lung opacity is evident.", "A right lung opacity is evident."][i % 2]
        row = [i, "train" if i < 16 else "val", f"{i}.png", i % 2]
        reported.append([*row, text])
        labelled.append([*row, "frontal"])
    for name, rows in {"manifest.csv": reported, "labels.csv": labelled}.items():
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return folder


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A model folder with a tiny random network at 64 px, which judges only edema."""
    import torch

    from cxrdraft.inference import folder
    from cxrdraft.inference.encoder.projections import patch_projection
    from cxrdraft.inference.networks.image import ImageNetwork
    from cxrdraft.inference.networks.weights import save_weights

    path, shipped = tmp_path_factory.mktemp("tiny"), folder.ModelFolder.open()
    backbone = folder.BackboneSpec(library="timm", name="test_resnet")
    labels = ("edema", "normal", "ap_projection", "older")
    update = {"backbone": backbone, "size": 64, "labels": labels, "eight_bits": False}
    config = shipped.config.with_detectors(()).model_copy(update=update)
    edema = {"edema": shipped.calibration.findings["edema"]}
    calibration = shipped.calibration.model_copy(update={"findings": edema})
    (path / folder.CONFIG).write_text(config.model_dump_json())
    (path / folder.CALIBRATION).write_text(calibration.model_dump_json())
    torch.manual_seed(0)
    save_weights(ImageNetwork(backbone, len(labels), pretrained=False), path / folder.IMAGE)
    save_weights(patch_projection(len(labels), config.dimensions), path / folder.PATCH)
    for name in (folder.SENTENCE, folder.SCREEN):
        shutil.copyfile(shipped.path / name, path / name)
    return folder.ModelFolder.open(path)
