import zipfile

import pytest

from backend.datasets.readers.index import ItemIndex
from backend.datasets.readers.understanding import Reading


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def pack(tmp_path):
    def pack(entries):
        path = tmp_path / "photos.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in entries.items():
                archive.writestr(name, content)
        return path

    return pack


@pytest.fixture
def reading():
    return Reading()


@pytest.fixture
def index():
    return ItemIndex(["a", "b", "c"])
