import pytest

from backend.simulation.demo.sample import write_sample
from tests.backend.helpers import imported


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The files of 150 drawn rooms, with made-up predictions and heat maps. Do not change them."""
    return write_sample(tmp_path_factory.mktemp("sample"), size=150)


@pytest.fixture
def dataset(db, sample):
    return imported(sample)
