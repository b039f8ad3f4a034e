import json
import struct

import numpy as np
import pytest
from safetensors.numpy import save_file

from numeric.networks.assembly import Layout, assemble
from symbolic.core.errors import InputError

rng = np.random.default_rng(0)
W1, b1, W2, b2 = (rng.normal(size=shape) for shape in [(4, 3), 4, (2, 4), 2])
X = rng.normal(size=(5, 3))
OUTPUTS = np.maximum(X @ W1.T + b1, 0) @ W2.T + b2

NAMINGS = {
    "torch": {"2.weight": W2, "2.bias": b2, "0.weight": W1, "0.bias": b1},
    "short": {"W10": W2, "b10": b2, "W2": W1, "b2": b1[None]},
    "keras": {"dense/kernel": W1.T, "dense/bias": b1, "dense_1/kernel": W2.T, "dense_1/bias": b2},
    "sklearn": {"coefs_0": W1.T, "coefs_1": W2.T, "intercepts_0": b1, "intercepts_1": b2},
    "words": {"head.weight": W2, "head.bias": b2, "hidden.weight": W1, "hidden.bias": b1},
    "positional": {"arr_0": W1, "arr_1": b1, "arr_2": W2, "arr_3": b2},
}


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize("suffix", [".npz", ".safetensors"])
def test_files_as_frameworks_save_them(tmp_path, naming, suffix):
    path = tmp_path / f"net{suffix}"
    arrays = {name: np.ascontiguousarray(array) for name, array in NAMINGS[naming].items()}
    if suffix == ".npz":
        np.savez(path, **arrays)
    else:
        save_file(arrays, path)
    np.testing.assert_allclose(assemble(path).network(X), OUTPUTS)


def test_lists_with_some_biases_and_an_output_vector():
    network = assemble([W1.T, W2[0]], biases=[b1, None]).network
    np.testing.assert_allclose(network(X), OUTPUTS[:, :1] - b2[0])
    assert assemble({"a": W2[0], "W": W1}).network.widths == (3, 4, 1)


def test_square_layers_say_which_layout_was_assumed():
    square = [W1[:3], W1[1:]]
    assumed, told = assemble(square), assemble(square, layout=Layout.IN_OUT)
    assert (assumed.layout, len(assumed.notes), told.notes) == (Layout.OUT_IN, 1, ())
    np.testing.assert_array_equal(told.network.layers[0].weight, W1[:3].T)


def test_an_order_that_nothing_settles_must_be_named():
    arrays = {"up.weight": W1, "down.weight": W1.T}
    with pytest.raises(InputError, match="--layers"):
        assemble(arrays)
    assert assemble(arrays, order=["up", "down.weight"]).network.widths == (3, 4, 3)


def test_bfloat16(tmp_path):
    header = json.dumps({"W": {"dtype": "BF16", "shape": [1, 2], "data_offsets": [0, 4]}}).encode()
    path = tmp_path / "net.safetensors"
    path.write_bytes(struct.pack("<Q", len(header)) + header + struct.pack("<2H", 0x3FC0, 0xC000))
    assert assemble(path).network.layers[0].weight.tolist() == [[1.5, -2.0]]


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ({"W1": W1, "W2": np.ones((2, 5))}, "W1 gives 4 values but W2 takes 5"),
        ({"W1": W1, "b1": b2, "W2": W2}, "4 units but 2 biases"),
        ({"W1": W1, "b7": b1}, "which weight"),
        ({"W1": np.where(W1[2, 1] == W1, np.nan, W1)}, r"Entry \[2, 1\]"),
        ({"W1": W1 * 1j}, "real numbers"),
        ({"W1": W1, "conv.weight": np.ones((2, 2, 3, 3))}, "Convolutions"),
        ({"W1": W1, "bn1.weight": b1}, "normalisation"),
        ({}, "no weight matrix"),
        ([[[1, 2], [3]]], "rectangular"),
        (W1, "list of weight matrices"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(weights, cause):
    with pytest.raises(InputError, match=cause):
        assemble(weights)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("net.pt", "Pickles"),
        ("net.txt", "must end in"),
        ("net.npz", "damaged"),
        ("net.safetensors", "not a safetensors"),
    ],
)
def test_bad_files_are_refused(tmp_path, name, cause):
    (tmp_path / name).write_text("not arrays")
    with pytest.raises(InputError, match=cause):
        assemble(tmp_path / name)


def test_missing_files_and_pickled_entries_are_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        assemble(tmp_path / "net.npz")
    np.savez(tmp_path / "net.npz", layers=np.array([W1, W2], dtype=object))
    with pytest.raises(InputError, match="pickled"):
        assemble(tmp_path / "net.npz")
