"""What ships beside the default model, checksums, and the model's version."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from cxrdraft import CxrdraftError, paths
from cxrdraft.folders import CHECKSUMS, replacing
from cxrdraft.inference import folder
from cxrdraft.inference.folder import ModelFolder
from cxrdraft.inference.runtime import graphs, prepared
from cxrdraft.lab.training.recalibrate import with_calibration
from cxrdraft.retrieval import sentence_vectors
from cxrdraft.retrieval.default_bank import default_bank
from cxrdraft.retrieval.migration import RELEASED_SPACES

STALE = "run `cxrdraft prepare`, and commit models/"


@pytest.fixture(scope="module")
def model():
    return ModelFolder.open()


@pytest.fixture
def copy(model, tmp_path, monkeypatch):
    monkeypatch.setenv("CXRDRAFT_CACHE_DIR", str(tmp_path / "cache"))
    return shutil.copytree(model.path, tmp_path / "model")


def zero(path):
    data = bytearray(path.read_bytes())
    part = slice(len(data) // 2, len(data) // 2 + 65536)
    data[part] = bytes(len(data[part]))
    path.write_bytes(data)


def outputs(model, name, pixels):
    return graphs.open_session(model, name).run(None, {"pixels": pixels})


def test_every_shipped_graph_is_there_and_agrees_with_torch(model):
    import torch

    from cxrdraft.inference.torch_modules import torch_module

    assert (model.path / CHECKSUMS).is_file(), STALE
    for name, network in graphs.networks(model).items():
        assert prepared.is_whole(prepared.SHIPPED / network.graph_name()), STALE
        if network.in_eight_bits:
            continue  # test_encoders.py compares it on a real film
        module, shape = torch_module(model, name)
        pixels = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
        with torch.no_grad():
            wanted = module(torch.from_numpy(pixels))
        for got, want in zip(outputs(model, name, pixels), wanted, strict=True):
            np.testing.assert_allclose(got, want.numpy(), 1e-3, 1e-3, err_msg=STALE)


def test_every_sentence_has_a_shipped_vector_and_none_is_shipped_as_text(model):
    sentences = sentence_vectors.default_sentences()
    shipped = prepared.SHIPPED / sentence_vectors.folder_name(model.space)
    assert prepared.is_whole(shipped), STALE
    keys = sentence_vectors.read_vectors(shipped).keys()
    assert keys >= set(map(sentence_vectors.key_of, sentences)), STALE
    assert load_file(shipped / sentence_vectors.FILE).keys() == {"keys", "vectors"}


def test_released_models_keep_their_vectors():
    for space in RELEASED_SPACES:
        assert prepared.is_whole(prepared.SHIPPED / sentence_vectors.folder_name(space))


def test_the_shipped_graph_serves_other_weights(model, copy):
    (copy / CHECKSUMS).unlink()
    weights = load_file(copy / folder.PATCH)
    last = [name for name in weights if name.startswith("layers.4.")]
    save_file(weights | {name: -weights[name] for name in last}, copy / folder.PATCH)
    pixels = np.zeros((1, model.config.size, model.config.size), np.uint8)
    ours, theirs = (outputs(m, graphs.ENCODER, pixels)[0] for m in (model, ModelFolder.open(copy)))
    np.testing.assert_allclose(theirs, -ours, atol=1e-6)
    assert not paths.cache_folder().exists()


@pytest.mark.parametrize("name", [*folder.WEIGHTS, CHECKSUMS])
def test_damaged_weights_are_refused_by_name(copy, name):
    zero(copy / name)
    with pytest.raises(CxrdraftError, match=f"{name} is damaged"):
        ModelFolder.open(copy)


def test_the_version_covers_every_file_also_without_checksums(model, copy):
    (copy / CHECKSUMS).unlink()
    assert ModelFolder.open(copy).version == model.version
    versions = [model.version]
    config = json.loads((copy / folder.CONFIG).read_bytes())
    calibration = json.loads((copy / folder.CALIBRATION).read_bytes())
    for name in folder.FILES:
        if name in folder.WEIGHTS:
            zero(copy / name)
        else:
            size, fitted = config | {"size": 224}, calibration | {"fitted_on": "elsewhere"}
            (copy / name).write_text(json.dumps(size if name == folder.CONFIG else fitted))
        versions.append(ModelFolder.open(copy).version)
    assert len(set(versions)) == len(versions)


def test_writing_a_folder_again_renews_its_checksums(model, copy):
    with replacing(copy, folder.FILES) as new:
        model.write_like(new, model.config, model.calibration)
        zero(new / folder.IMAGE)
    files = len(folder.WEIGHTS) + len(model.config.detectors)
    assert (copy / CHECKSUMS).read_text().count("\n") == files
    ModelFolder.open(copy)


def test_a_damaged_graph_is_passed_over_and_made_again(model, copy, tmp_path, monkeypatch):
    name = graphs.networks(model)[graphs.ENCODER].graph_name()
    whole = prepared.SHIPPED / name
    monkeypatch.setattr(prepared, "SHIPPED", tmp_path / "shipped")
    zero(shutil.copytree(whole, prepared.SHIPPED / name) / graphs.GRAPH)
    for _ in range(2):
        found = prepared.find_or_make(name, model, "it", lambda out: shutil.copytree(whole, out))
        assert found.is_relative_to(paths.cache_folder()) and prepared.is_whole(found)
        zero(found / graphs.GRAPH)
    monkeypatch.setattr(prepared, "has_torch", lambda: False)
    with pytest.raises(CxrdraftError, match=f"{name} is damaged.*make install"):
        prepared.find_or_make(name, model, "it", print)


@pytest.mark.usefixtures("copy")
def test_a_damaged_default_bank_is_made_again(model):
    first = default_bank(model).manifest
    (index,) = paths.cache_folder().glob("banks/*/index.faiss")
    zero(index)
    assert default_bank(model).manifest == first


def test_fast_is_the_shipped_encoder_alone_and_opens_the_same_banks(model, tmp_path):
    fast = ModelFolder.open(folder.FAST)
    assert model.config.detectors and not fast.config.detectors
    assert fast.space == model.space and fast.version != model.version
    assert fast.calibration != model.calibration
    assert ModelFolder.open(fast.location).version == fast.version
    site = shutil.copytree(model.path, tmp_path / "site")
    assert not with_calibration(fast, fast.calibration, site).config.detectors
    assert not list(site.glob("detector-*"))
