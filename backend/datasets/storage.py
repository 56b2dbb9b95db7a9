"""Arrays and files in Django's storage. A name is never reused for other content."""

import io
import os
import posixpath
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from numpy.typing import NDArray
from PIL import Image

from discovery.arrays import Floats

AnyArray = NDArray[Any]


def save_array(stem: str, array: AnyArray) -> str:
    """Store the array under a fresh name that starts with `stem`, and return that name."""
    return save_blocks(stem, [array], len(array))


def save_arrays(folder: str, arrays: Mapping[str, AnyArray]) -> dict[str, str]:
    """Store each array in the folder, and return its name in storage."""
    return {name: save_array(f"{folder}/{name}", array) for name, array in arrays.items()}


def save_blocks(stem: str, blocks: Iterable[AnyArray], rows: int) -> str:
    """Store an array that comes in consecutive blocks of rows, without holding it whole."""
    with tempfile.TemporaryFile(dir=settings.HOME) as draft:
        for block in blocks:
            if not draft.tell():
                header = {
                    "descr": np.lib.format.dtype_to_descr(block.dtype),
                    "fortran_order": False,
                    "shape": (rows, *block.shape[1:]),
                }
                np.lib.format.write_array_header_1_0(draft, header)
            draft.write(np.ascontiguousarray(block).data)
        return default_storage.save(f"{stem}-{uuid.uuid4().hex[:12]}.npy", File(draft))


def load_array(name: str) -> AnyArray:
    """Read-only, and mapped rather than read."""
    # A plain view, since indexing numpy's memmap class is several times slower.
    return np.asarray(np.load(local_path(name), mmap_mode="r"))


def write(name: str, content: bytes) -> None:
    default_storage.save(name, ContentFile(content))


def read(name: str) -> bytes:
    with default_storage.open(name) as stored:
        content: bytes = stored.read()
    return content


def write_heat_map(name: str, heat: Floats) -> None:
    """Store a map of values in [0, 1] as a grey PNG."""
    encoded = io.BytesIO()
    Image.fromarray(np.round(heat * 255).astype(np.uint8)).save(encoded, "PNG")
    write(name, encoded.getvalue())


def read_heat_map(name: str, at_most: int | None = None) -> Floats:
    picture = Image.open(io.BytesIO(read(name)))
    if at_most:
        picture.thumbnail((at_most, at_most))
    return np.asarray(picture, dtype=np.float32) / 255


def local_path(name: str) -> Path:
    """A path for what must be mapped or opened by a library. Remote files are copied once."""
    if isinstance(default_storage, FileSystemStorage):
        return Path(default_storage.path(name))
    path: Path = settings.HOME / "copies" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.{os.getpid()}")
        with default_storage.open(name) as stored, draft.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        draft.replace(path)
    return path


def local_folder(folder: str) -> Path:
    paths = [local_path(name) for name in names_below(folder)]
    return paths[0].parent


def names_below(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (posixpath.join(folder, name) for name in files)
        for name in folders:
            yield from names_below(posixpath.join(folder, name))


def remove(name: str) -> None:
    default_storage.delete(name)
    (settings.HOME / "copies" / name).unlink(missing_ok=True)


def remove_folder(folder: str) -> None:
    for name in names_below(folder):
        default_storage.delete(name)
    for root in (settings.MEDIA_ROOT, settings.HOME / "copies"):
        shutil.rmtree(Path(root) / folder, ignore_errors=True)
