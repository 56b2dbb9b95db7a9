import zipfile

import pytest

from tests.discovery.perception.models import RED_FINDER


@pytest.fixture(scope="session")
def red_finder(tmp_path_factory):
    path = tmp_path_factory.mktemp("script") / "red_finder.py"
    path.write_text(RED_FINDER)
    return path


@pytest.fixture(scope="session")
def places(shared_data):
    with zipfile.ZipFile(shared_data / "places" / "photos.zip") as files:
        return {name: files.read(name) for name in sorted(files.namelist())[:200]}
