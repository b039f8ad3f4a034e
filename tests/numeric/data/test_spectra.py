import numpy as np
import pytest
import sympy as sp

from numeric.data.spectra import names_a_file, spectrum_from
from numeric.spectra.spectrum import INDEX
from symbolic.core.errors import InputError

EIGENVALUES = [1500.25, 2.5, 0.125, 0.03]


def read(path, target=sp.S.One):
    return spectrum_from(path, target, label="test")


def saved(tmp_path, text, name="values.csv", encoding="utf-8"):
    path = tmp_path / name
    path.write_bytes(text.encode(encoding))
    return path


SPELLINGS = {
    "bare": "1500.25\n2.5\n0.125\n0.03",
    "BOM, CRLF, blank rows": "\ufeffeig\r\n1500.25\r\n\r\n2.5\r\n  \r\n0.125\r\n0.03\r\n\r\n",
    "any order": "0.125\n1500.25\n0.03\n2.5\n",
    "semicolons": "k;Wert\n1;1.500,25\n2;2,5\n;\n3;0,125\n4;3E-2\n",
    "decimal commas with a header": "Eigenwert\n1500,25\n2,5\n0,125\n0,03\n",
    "decimal commas without one": "1500,25\n2,5\n0,125\n0,03\n",
    "quoted decimal commas": 'k,value\n1,"1500,25"\n2,"2,5"\n3,"0,125"\n4,"0,03"\n',
    "pandas": ",0\n0,1500.25\n1,2.5\n2,0.125\n3,0.03\n",
    "R": '"x"\n"1" 1500.25\n"2" 2.5\n"3" 0.125\n"4" 0.03\n',
    "numpy with a header": "# k eigenvalue\n1 1.50025e3\n2 2.5\n3 0.125\n4 3e-2\n",
    "index without a header": "1,1500.25\n2,2.5\n3,0.125\n4,0.03\n",
    "one row": "1500.25, 2.5, 0.125, 0.03\n",
    "one row with semicolons": "1500,25;2,5;0,125;0,03\n",
    "printed array": "[1.50025e+03 2.50000e+00\n 1.25000e-01 3.00000e-02]\n",
    "array with its type": "array([1500.25, 2.5,\n  0.125, 0.03],\n  dtype=float32)\n",
    "MATLAB column": "[1500.25; 2.5; 0.125; 0.03];\n",
    "row commented out": "k,eig\n1,1500.25\n2,2.5\n# 3,9\n3,0.125\n4,0.03\n",
    "quoted label": 'mode,eig\n"#1",1500.25\n"#2",2.5\nc,0.125\nd,0.03\n',
    "title, other columns": "Run 7\n\nshare\teigenvalue\n.9\t1500.25\n.1\t2.5\n0\t.125\n0\t.03\n",
    "Fortran": "  1.50025D+03\n  2.5D0\n  1.25D-1\n  3.0D-2\n",
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_text_is_read_as_people_save_it(tmp_path, text):
    assert read(saved(tmp_path, text)).eigenvalues.tolist() == EIGENVALUES


def test_utf16_is_read(tmp_path):
    path = saved(tmp_path, SPELLINGS["bare"], encoding="utf-16")
    assert read(path).eigenvalues.tolist() == EIGENVALUES


FLAWS = {
    "NaN": ("eig\n1\n\nnan\n", "not a finite number", "row 4"),
    "NaN in the first row": ("NA\n1\n2\n", "not a finite number", "row 1"),
    "empty cell": ("k,eig\n1,2.5\n2,\n3,1.5\n", "empty", "row 3"),
    "two columns": ("0.5,0.1\n0.25,0.2\n", "ambiguous", "row 1"),
    "comma as either": ("1,5\n2,5\n3,5\n", "ambiguous", "row 1"),
    "comma or thousands": ("k\tx\n1\t1,234\n2\t2,345\n", "ambiguous", "row 2"),
    "pandas header or value": ("0\n0.5\n0.25\n", "ambiguous", "row 1"),
    "mixed marks": ("k;x\n1;0,5\n2;0,25\n3;0.1\n", "decimal mark", "row 4"),
    "total": ("k,eigenvalue\n1,0.5\n2,0.25\nTotal,0.75\n", "Total", "row 4"),
    "ragged": ("k,x\n1,0.5\n2,0.2,7\n3,0.1\n", "3 cells", "row 3"),
    "R's printout": ("[1] 3.00 2.00 0.25\n", "as R prints it", "row 1"),
    "R's eigen": ("$values\n [1] 3.00\n", "as R prints it", "row 2"),
    "two lists": ("[3, 2]\n[1, 0.5]\n", "more than one list", "row 2"),
    "numbers after a list": ("[3, 2] 1 0.5\n", "more than one list", "row 1"),
    "MATLAB matrix": ("[2 1; 1 2]\n", "a matrix", "row 1"),
    "label with #": ("mode,eig\n#a,3\nb,2\nc,1\n", "comment or label", "row 2"),
    "label with %": ("mode,eig\na,3\n% b,2\nc,1\n", "comment or label", "row 3"),
    "number with #": ("k,eig\n1,3\n2,2\n#3,1\n", "comment or label", "row 4"),
    "all labels with #": ("mode,eig\n#1,3\n#2,2\n", "starts with #", "values.csv"),
    "negative": ("1\n-0.001\n0.5\n", "negative", "row 2"),
}


@pytest.mark.parametrize(("text", "cause", "row"), FLAWS.values(), ids=FLAWS)
def test_a_flaw_is_named_with_its_row(tmp_path, text, cause, row):
    with pytest.raises(InputError) as caught:
        read(saved(tmp_path, text))
    assert cause in str(caught.value)
    assert row in caught.value.where


def test_a_length_mismatch_names_the_first_row_without_a_partner(tmp_path):
    target = saved(tmp_path, "beta\n1\n2\n", "target.csv")
    with pytest.raises(InputError, match="3 eigenvalues") as caught:
        read(saved(tmp_path, "3\n2\n1\n"), target)
    assert caught.value.where.endswith("values.csv, row 3")


def test_sorting_keeps_each_eigenvalue_with_its_coefficient(tmp_path):
    spectrum = read(saved(tmp_path, "-1e-17\n1\n4\n"), saved(tmp_path, "7\n8\n9\n", "target.txt"))
    assert spectrum.eigenvalues.tolist() == [4, 1, 0]
    assert spectrum.target.tolist() == [9, 8, 7]


def test_index_columns_pair_files_that_are_in_different_orders(tmp_path):
    target = saved(tmp_path, "k,theta\n3,30\n1,10\n2,20\n", "target.csv")
    spectrum = read(saved(tmp_path, "k,value\n2,0.5\n3,0.25\n1,1\n"), target)
    assert spectrum.target.tolist() == [10, 20, 30]


def test_one_file_may_hold_both_and_a_column_may_be_chosen(tmp_path):
    path = saved(tmp_path, "beta,eigenvalue,other\n5,1,3\n6,2,4\n")
    assert read(path, None).target.tolist() == [6, 5]
    assert read(f"{path}:other").eigenvalues.tolist() == [4, 3]
    assert spectrum_from(1 / INDEX, "values.csv:3", label="", folder=tmp_path).length == 2


def test_numpy_files(tmp_path):
    np.save(tmp_path / "row.npy", np.array([[1, 2 + 1e-18j]]))
    np.savez(tmp_path / "both.npz", eigenvalues=[1.0, 2.0], theta=[3.0, 4.0], vectors=np.eye(2))
    assert read(tmp_path / "row.npy").eigenvalues.tolist() == [2, 1]
    assert read(tmp_path / "both.npz", None).target.tolist() == [4, 3]


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([{}], dtype=object), "pickled"),
        (np.full((3, 3), 0.5), "covariance matrix"),
        (np.array([1, np.inf]), "row 2"),
        (np.array([1, 1j]), "complex"),
        (np.zeros(3), "Every eigenvalue is zero"),
        (np.zeros((2, 2, 2)), "shape"),
    ],
)
def test_unusable_arrays_are_refused(tmp_path, array, cause):
    np.save(tmp_path / "array.npy", array)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "array.npy")


@pytest.mark.parametrize(
    ("array", "cause"),
    [(np.eye(3), "eigh"), ([[1, 2], [2, 5]], "eigh"), (np.ones((3, 2)), r"shape \(3, 2\)")],
)
def test_a_matrix_is_no_spectrum(array, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(array)
    assert "file" not in str(caught.value)


def test_unusable_files_are_refused(tmp_path):
    np.savez(tmp_path / "two.npz", a=[1.0, 2.0], b=[3.0, 4.0])
    (tmp_path / "cut.npz").write_bytes((tmp_path / "two.npz").read_bytes()[:50])
    causes = {"two.npz": "ambiguous", "cut.npz": "damaged", "absent.csv": "Cannot read"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read(tmp_path / name)


@pytest.mark.parametrize("formula", ["k^-1.5", "1/k", "2.5e-3*k", "exp(-k/10)", "$k^{-2}$", "1"])
def test_a_formula_is_not_taken_for_a_file(formula):
    assert not names_a_file(formula)
