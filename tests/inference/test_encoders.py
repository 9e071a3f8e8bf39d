"""The served encoder against eager torch."""

from dataclasses import replace

import numpy as np
import pytest

from cxrdraft import CxrdraftError
from cxrdraft.inference.ensemble import Ensemble
from cxrdraft.inference.folder import FAST, ModelConfig, ModelFolder
from cxrdraft.inference.runtime import devices, eight_bits, graphs
from cxrdraft.inference.runtime.devices import choose_device


def both_ways(model, film):
    square = film[0].views[0].square
    return (Ensemble(model, "cpu", in_torch).encode([square])[0] for in_torch in (False, True))


def test_onnx_runtime_agrees_with_torch(film):
    model = ModelFolder.open(FAST)
    in_floats = replace(model, config=model.config.model_copy(update={"eight_bits": False}))
    fast, slow = both_ways(in_floats, film)
    for part in ("patches", "maps", "logits"):
        np.testing.assert_allclose(getattr(fast, part), getattr(slow, part), rtol=2e-3, atol=1e-3)


def test_eight_bits_are_close_to_torch_and_keep_the_patches_in_their_space(default_drafter, chest):
    fast, slow = both_ways(default_drafter.model, [default_drafter.read([chest.read_bytes()])])
    assert (fast.patches.astype(float) * slow.patches).sum(1).min() > 0.99
    np.testing.assert_allclose(fast.logits, slow.logits, atol=0.15)
    assert abs(fast.maps - slow.maps).mean() < 0.06


def test_no_pair_of_weights_can_overflow_a_cpu_without_vnni(drafter):
    weights = graphs.networks(drafter.model)[graphs.ENCODER].weights()
    kernels = [a for name, a in eight_bits.resnet_parts(weights).items() if "levels" in name]
    matrix = eight_bits.linear_parts("", np.random.default_rng(0).normal(size=(50, 64)))
    for levels in (*kernels, matrix[":levels"].T):
        pairs = levels[:, ::2].astype(int) + levels[:, 1::2]
        assert 120 < abs(pairs).max() <= (2**15 - 1) // 255


def test_eight_bits_are_refused_for_another_backbone(drafter):
    config = drafter.model.config.model_dump()
    config["backbone"]["name"] = "resnet50"
    with pytest.raises(ValueError, match="eight_bits is only for"):
        ModelConfig(**config | {"eight_bits": True})


def test_a_film_is_encoded_alike_alone_and_in_a_batch(drafter, film, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    encoder, square = Ensemble(drafter.model, "cpu"), film[0].views[0].square
    squares = [replace(square, pixels=np.roll(square.pixels, i)) for i in range(3)]
    batched = [encoding.to_bytes() for encoding in encoder.encode(squares)]
    assert batched == [encoder.encode([square])[0].to_bytes() for square in squares]
    assert len(set(batched)) == 3


def test_a_missing_gpu_is_an_error():
    with pytest.raises(CxrdraftError, match="no such GPU"):
        choose_device("cuda:99")


def test_a_card_that_torch_cannot_use_is_passed_over_with_the_reason(monkeypatch, caplog):
    def old_card(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nCUDA kernel errors might")

    monkeypatch.setattr(devices, "_gpus", lambda: 1)
    monkeypatch.setattr("torch.ones", old_card)
    assert choose_device("auto") == "cpu"
    assert "no kernel image" in caplog.text
    with pytest.raises(CxrdraftError, match="no kernel image"):
        choose_device("cuda")
