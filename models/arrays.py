"""Model files: NumPy archives of arrays and text, which can hold no code."""

import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from windvane.models.errors import InputError

Arrays = dict[str, NDArray[Any]]

SHIPPED = Path(__file__).parent / "shipped"
LANGUAGES = ("en", "zh")


def own_or_shipped(model: Path | None, within: Callable[[Path], Path]) -> Path:
    """A model folder need hold only the files that differ from the shipped ones."""
    return own if model and (own := within(model)).exists() else within(SHIPPED)


def read_arrays(path: Path) -> Arrays:
    try:
        with np.load(path, allow_pickle=False) as archive:
            return dict(archive)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} cannot be read as a model: {error}") from None


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any]], compress: bool = True) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".new.npz")
    (np.savez_compressed if compress else np.savez)(unfinished, allow_pickle=False, **arrays)
    unfinished.replace(path)


def pack_words(words: Sequence[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def unpack_words(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode().split("\n") if len(packed) else []


def fingerprint(paths: Sequence[Path]) -> str:
    """Eight digits that change with the content of any of the files."""
    checksum = 0
    for path in paths:
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"{checksum:08x}"
