import numpy as np
import pytest

from numeric.data.datasets import load_dataset
from numeric.estimation.feature_maps import activation_of
from numeric.estimation.problem import estimate_problem
from proofs_checks.models.registry import model_kit
from symbolic.core.errors import InputError


def table(rows, columns):
    rng = np.random.default_rng(rows)
    return rng.standard_normal((rows, columns)) / np.arange(1, columns + 1), rng.normal(size=rows)


@pytest.mark.parametrize("shape", [(40, 6), (6, 40)])
def test_either_gram_matrix_agrees_with_the_svd_and_least_squares(shape):
    inputs, labels = table(*shape)
    found = estimate_problem(model_kit("ridge").theory, (inputs, labels))
    _, singular, directions = np.linalg.svd(inputs, full_matrices=False)
    beta = np.linalg.lstsq(inputs, labels)[0]
    assert found.spectrum.eigenvalues == pytest.approx(singular**2 / len(labels))
    assert abs(found.spectrum.target) == pytest.approx(abs(directions @ beta))
    assert found.residual == pytest.approx(np.mean((labels - inputs @ beta) ** 2))


def test_a_repeated_column_adds_no_eigenvalue():
    inputs, labels = table(30, 4)
    assert (
        estimate_problem(
            model_kit("ridge").theory, (inputs[:, [0, 1, 2, 3, 0]], labels)
        ).spectrum.length
        == 4
    )


def test_relu_features_estimate_the_arc_cosine_kernel():
    inputs, labels = table(12, 3)
    found = estimate_problem(model_kit("features").theory, (inputs, labels), pool=200_000)
    unit = inputs / np.sqrt(np.mean(np.sum(inputs**2, axis=1)))
    lengths = np.outer(*[np.linalg.norm(unit, axis=1)] * 2)
    angle = np.arccos(np.clip(unit @ unit.T / lengths, -1, 1))
    kernel = lengths * (np.sin(angle) + (np.pi - angle) * np.cos(angle)) / (2 * np.pi)
    # A mean of 200,000 products is good to about half a percent.
    expected = np.linalg.eigvalsh(kernel / 12)[::-1]
    assert found.spectrum.eigenvalues == pytest.approx(expected, rel=0.03)
    assert np.sum(found.spectrum.target**2) + found.residual == pytest.approx(np.mean(labels**2))


def test_the_digits_leave_40_percent_outside_the_span_of_their_pixels():
    share = (
        estimate_problem(model_kit("ridge").theory, "digits").residual
        / load_dataset("digits").labels.var()
    )
    assert share == pytest.approx(0.40, abs=0.005)


def test_a_file_loses_its_row_numbers_and_text(tmp_path):
    path = tmp_path / "runs.csv"
    path.write_text(";name;x;Price\n0;a;1,5;3\n1;b;2,5;5\n2;c;4;8\n")
    dataset = load_dataset(path, target_column="price")
    assert dataset.inputs.tolist() == [[1.5], [2.5], [4]]
    assert dataset.labels.tolist() == [3, 5, 8]
    assert len(dataset.notes) == 1


@pytest.mark.parametrize("index", ["", "Unnamed: 0", "index"])
def test_a_shuffled_index_with_gaps_is_no_input(tmp_path, index):
    path = tmp_path / "sample.csv"
    path.write_text(f"{index},a,y\n7,1.5,4\n2,2.5,3\n40,0.5,9\n")
    dataset = load_dataset(path, target_column="y")
    assert dataset.inputs.tolist() == [[1.5], [2.5], [0.5]]
    assert "row numbers" in dataset.notes[0]


@pytest.mark.parametrize(
    ("header", "choice", "label"),
    [("0,1,2,3", "-1", 8), ("0,1,2,3", "1", 6), ("a,X+1,X-1,b", "x-1", 7), ("a,1.5,b,c", "-2", 7)],
)
def test_a_sign_is_part_of_a_columns_name(tmp_path, header, choice, label):
    path = tmp_path / "runs.csv"
    path.write_text(f"{header}\n5,6,7,8\n9,3,2,4\n")
    assert load_dataset(path, target_column=choice).labels[0] == label
    with pytest.raises(InputError, match="no column"):
        load_dataset(path, target_column="-a")


def test_a_missing_input_is_named(tmp_path):
    path = tmp_path / "runs.csv"
    path.write_text("x,z,y\n1,2,3\n2,?,5\n4,1,7\n")
    with pytest.raises(InputError) as caught:
        load_dataset(path, target_column="y")
    assert caught.value.where.endswith("row 3, column 'z'")


def test_arrays_in_files(tmp_path):
    inputs, labels = table(5, 2)
    np.savez(tmp_path / "data.npz", X=inputs, y=labels)
    np.save(tmp_path / "data.npy", np.column_stack([inputs, labels]))
    for name, column in {"data.npz": "y", "data.npy": "-1"}.items():
        dataset = load_dataset(tmp_path / name, target_column=column)
        assert (dataset.inputs == inputs).all()
        assert (dataset.labels == labels).all()


def test_standardizing_leaves_a_constant_column_at_zero():
    dataset = load_dataset(([[0.1, 1], [0.1, 2], [0.1, 6]], [1, 2, 6])).standardized()
    assert dataset.inputs.std(axis=0) == pytest.approx([0, 1])
    assert dataset.labels.tolist() == [-2, -1, 3]


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("isotropic", {}, "no spectrum"),
        ("ridge", {"activation": "relu"}, "as they are"),
        ("features", {"activation": "rellu"}, "Did you mean 'relu'"),
        ("features", {"activation": "x + y"}, "no other symbol"),
        ("features", {"activation": "log(x)"}, "no finite value"),
        ("features", {"activation": np.sum}, "shape"),
        ("features", {"pool": 0}, "empty"),
    ],
)
def test_bad_options_are_refused(model, options, cause):
    with pytest.raises(InputError, match=cause):
        estimate_problem(model_kit(model).theory, table(8, 2), **options)


def test_named_activations():
    values = np.array([-1.0, 0.5])
    assert activation_of("ReLU")(values).tolist() == [0, 0.5]
    assert activation_of("erf")(values) == pytest.approx([-0.8427008, 0.5204999])
