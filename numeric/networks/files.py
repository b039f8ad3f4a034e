"""Named arrays from .npz and .safetensors files. Nothing is ever unpickled."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, deserialize

from numeric.networks.network import Array, real_array
from symbolic.core.errors import InputError

MAX_BYTES = 2**30
_EXPORT = "Save the arrays with numpy.savez or with safetensors."
_PICKLES = (".pt", ".pth", ".pkl", ".pickle", ".ckpt", ".bin", ".joblib")
_TENSOR_TYPES = {
    **{f"F{8 * size}": f"<f{size}" for size in (2, 4, 8)},
    **{f"I{8 * size}": f"<i{size}" for size in (1, 2, 4, 8)},
    **{f"U{8 * size}": f"<u{size}" for size in (1, 2, 4, 8)},
}


def read_arrays(path: Path) -> dict[str, Array]:
    """The arrays of a file. A safetensors file keeps no order, so its arrays come by name."""
    suffix = path.suffix.lower()
    try:
        if suffix in _PICKLES:
            raise InputError("Pickles are not read, because loading one can run code.", _EXPORT)
        if suffix not in (".npz", ".safetensors"):
            raise InputError("The file must end in .npz or .safetensors.", _EXPORT)
        return _read_npz(path) if suffix == ".npz" else _read_safetensors(path)
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}.", where=str(path)) from None
    except InputError as error:
        raise error.inside(str(path)) from None


def _require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The arrays take {size:,} bytes, past the limit of {MAX_BYTES:,}.",
            "Load them yourself and pass them from Python.",
        )


def _read_npz(path: Path) -> dict[str, Array]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            _require_size(sum(member.file_size for member in members))
            return dict(_read_member(archive, member) for member in members)
    except (zipfile.BadZipFile, zlib.error):
        raise InputError("This is not a .npz archive, or it is damaged.", _EXPORT) from None


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[str, Array]:
    name = member.filename.removesuffix(".npy")
    try:
        with archive.open(member) as stream:
            array = np.lib.format.read_array(stream, allow_pickle=False)
    except (ValueError, EOFError, MemoryError, RuntimeError):
        raise InputError(
            "This entry is damaged or holds pickled objects, which are not read.",
            "Save each layer as a numeric array of its own.",
            name,
        ) from None
    return name, real_array(array, name)


def _read_safetensors(path: Path) -> dict[str, Array]:
    _require_size(path.stat().st_size)
    try:
        tensors = dict(deserialize(path.read_bytes()))
    except SafetensorError as error:
        raise InputError(f"This is not a safetensors file ({error}).", _EXPORT) from None
    return {name: _decode(name, tensors[name]) for name in sorted(tensors)}


def _decode(name: str, tensor: dict[str, Any]) -> Array:
    kind, data = tensor["dtype"], tensor["data"]
    flat: np.ndarray[Any, Any]
    if kind == "BF16":  # NumPy lacks this type, which is the upper half of a float32
        flat = (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)
    elif kind in _TENSOR_TYPES:
        flat = np.frombuffer(data, _TENSOR_TYPES[kind])
    else:
        raise InputError(f"The type {kind} is not read.", "Convert it to float32.", name)
    return real_array(flat.reshape(tensor["shape"]), name)
