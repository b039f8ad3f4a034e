import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from scipy.io import savemat

from numeric.data.datasets import load_dataset
from numeric.data.spectra import spectrum_from
from symbolic.core.errors import InputError

INPUTS, LABELS = [[1.5, 2], [2.5, 1e-30], [0.5, 4]], [4, 3, 9]


def workbook(path, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_spectrum_and_its_target_from_either_format(tmp_path):
    rows = [["Run 7"], [], ["mode", "eigenvalue", "beta"], ["#1", 0.5, 7], ["#2", "2", 8]]
    workbook(tmp_path / "a.xlsx", notes=[["See the data."]], data=[[None, *row] for row in rows])
    savemat(tmp_path / "a.mat", {"eigs": [0.5, 2], "beta": [[7], [8]], "n": 5, "note": "text"})
    for name in ("a.xlsx", "a.mat"):
        spectrum = spectrum_from(tmp_path / name, None, label="")
        assert (spectrum.eigenvalues.tolist(), spectrum.target.tolist()) == ([2, 0.5], [8, 7])


def test_samples_from_either_format(tmp_path):
    pd.DataFrame(INPUTS, index=[7, 2, 40]).assign(y=LABELS).to_excel(tmp_path / "a.xlsx")
    savemat(tmp_path / "a.mat", {"X": INPUTS, "y": LABELS})
    for name in ("a.xlsx", "a.mat"):
        dataset = load_dataset(tmp_path / name, target_column="y")
        assert (dataset.inputs.tolist(), dataset.labels.tolist()) == (INPUTS, LABELS)


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ({"a": [[1], [2]], "b": [[3], [4]]}, "sheets 'a', 'b'"),
        ({"a": [[1], ["=A1/2"], [0.25]]}, "row 2: A formula has no stored result"),
        ({"a": [["eig"], [1], ["#DIV/0!"]]}, "row 3: '#DIV/0!'"),
        ({"a": [["k", "eig"], [1, 0.5], [2], [3, 0.1]]}, "row 3, column 'eig': The cell is empty"),
        ({}, "no numbers"),
    ],
)
def test_a_flawed_workbook_is_refused(tmp_path, sheets, cause):
    with pytest.raises(InputError, match=cause):
        spectrum_from(workbook(tmp_path / "a.xlsx", **sheets), [1], label="")


def test_unreadable_files_are_refused(tmp_path):
    (tmp_path / "cut.xlsx").write_bytes(workbook(tmp_path / "a.xlsx").read_bytes()[:900])
    savemat(tmp_path / "struct.mat", {"run": {"eigs": np.ones(3)}})
    (tmp_path / "cut.mat").write_bytes((tmp_path / "struct.mat").read_bytes()[:150])
    (tmp_path / "new.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    causes = {"cut.xlsx": "workbook", "cut.mat": "-v7", "new.mat": "7.3", "struct.mat": "Structs"}
    for name, cause in causes.items():
        with pytest.raises(InputError) as caught:
            spectrum_from(tmp_path / name, [1], label="")
        assert cause in caught.value.rule + caught.value.fix
