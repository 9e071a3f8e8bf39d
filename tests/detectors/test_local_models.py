"""ONNX files, and TorchXRayVision's real architectures with random weights."""

import hashlib
import math

import numpy as np
import pytest
import yaml
from onnx import TensorProto, helper, save
from PIL import Image

from cxrdraft import CxrdraftError
from cxrdraft.detectors.file import SHIPPED, read_file
from cxrdraft.detectors.panel import Panel
from cxrdraft.findings.outside.answers import Answer, Score
from cxrdraft.findings.outside.claims import unknown_in
from detector_samples import written


@pytest.fixture(scope="module")
def picture(pixels, tmp_path_factory):
    path = tmp_path_factory.mktemp("film") / "chest.png"
    Image.fromarray(np.uint8(pixels * 255)).save(path)
    return path


@pytest.fixture(scope="module")
def scores_by(drafter, picture):
    exam = drafter.read([picture.read_bytes()])

    def ask(file):
        (answer,) = Panel.open(file, drafter.model, "cpu").ask_about(exam, [picture]).given
        return {score.name: score.probability for score in answer.scores}

    return ask


def channel_means(folder, shape, axes):
    """A graph whose three outputs are the means of its input's channels."""
    graph = helper.make_graph(
        [helper.make_node("ReduceMean", ["film"], ["means"], axes=axes, keepdims=0)],
        "means",
        [helper.make_tensor_value_info("film", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("means", TensorProto.FLOAT, ["n", 3])],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    save(model, folder / "means.onnx")
    return {"name": "Means", "onnx": "means.onnx", "outputs": ["Edema", "Nodule", "Fracture"]}


@pytest.mark.parametrize(
    ("shape", "axes", "size"), [([1, 3, 64, 64], [2, 3], None), (["n", "h", "w", 3], [1, 2], 48)]
)
def test_an_onnx_model_gets_the_film_as_its_file_says(
    scores_by, picture, tmp_path, shape, axes, size
):
    mean, std = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
    greys = np.asarray(Image.open(picture)) / 255
    spare = (len(greys) - greys.shape[1]) // 2
    seen = {"squash": greys.mean(), "crop": greys[spare:-spare].mean()}
    seen["pad"] = greys.sum() / len(greys) ** 2
    for fit, grey in seen.items():
        wanted = {"size": size, "fit": fit, "mean": mean.tolist(), "std": std.tolist()}
        file = written(tmp_path, **channel_means(tmp_path, shape, axes), input=wanted, logits=True)
        expected = 1 / (1 + np.exp((mean - grey) / std))
        assert list(scores_by(file).values()) == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"outputs": ["Edema"]}, "gives 3 scores, and its file names 1"),
        ({"input": {"fit": "crop", "range": [0, 255]}}, "logits"),
        ({"input": {"fit": "crop", "size": 224}}, "input.size"),
        ({"onnx": "Means.yaml"}, "not an ONNX model"),
    ],
)
def test_a_model_that_does_not_fit_its_file_stops_the_start(scores_by, tmp_path, changes, message):
    fields = channel_means(tmp_path, [1, 3, 64, 64], [2, 3]) | {"input": {"fit": "crop"}}
    with pytest.raises(CxrdraftError, match=message):
        scores_by(written(tmp_path, **fields | changes))


def random_weights(name, folder):
    """In the form that the library downloads: a whole pickled DenseNet, or a ResNet's tensors."""
    import torch
    import torchvision
    import torchxrayvision as xrv

    torch.manual_seed(0)
    path = folder / xrv.models.model_urls[name]["weights_url"].rpartition("/")[2]
    if name.startswith("densenet"):
        network = xrv.models.DenseNet()
        network.classifier.weight.data *= 0.02
        torch.save(network, path)
    else:
        network = torchvision.models.resnet50(num_classes=18, zero_init_residual=True)
        network.conv1 = torch.nn.Conv2d(1, 64, 7, 2, 3, bias=False)
        network.fc.weight.data *= 0.5
        torch.save(network.state_dict(), path)
    return path


@pytest.mark.parametrize("name", ["densenet121-res224-all", "resnet50-res512-all"])
def test_a_torchxrayvision_model_scores_as_in_the_library(scores_by, picture, tmp_path, name):
    import torch
    import torchxrayvision as xrv

    weights = random_weights(name, tmp_path)
    fields = yaml.safe_load((SHIPPED / f"{name}.yaml").read_text())
    fields |= {"weights": weights.name, "findings": {}}
    if "sha256" in fields:
        with pytest.raises(CxrdraftError, match="does not have the sha256"):
            scores_by(written(tmp_path, **fields))
        digest = hashlib.sha256(weights.read_bytes()).hexdigest()
        with pytest.raises(CxrdraftError, match=f"add `sha256: {digest}`"):
            scores_by(written(tmp_path, **fields | {"sha256": None}))
        fields["sha256"] = digest
    network = xrv.models.get_model(name, cache_dir=tmp_path)
    film = xrv.datasets.XRayCenterCrop()(xrv.utils.load_image(picture))
    film = xrv.datasets.XRayResizer(network.input_resolution)(film)
    with torch.inference_mode():
        scores = network(torch.from_numpy(film)[None])[0].tolist()
    trained = zip(network.pathologies, scores, network.op_threshs.tolist(), strict=True)
    expected = {label: score for label, score, point in trained if not math.isnan(point)}
    assert len({round(score, 3) for score in expected.values()}) > 10
    assert scores_by(written(tmp_path, **fields)) == pytest.approx(expected, abs=1e-4)
    assert set(read_file(name).findings) == set(expected)


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.yaml")), ids=lambda path: path.stem)
def test_every_label_of_a_shipped_file_is_a_finding(path):
    labels = read_file(path).findings.items()
    scores = tuple(Score(label.means or name, 1) for name, label in labels)
    assert scores and not unknown_in(Answer("Any", scores))
