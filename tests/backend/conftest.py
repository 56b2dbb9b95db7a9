import pytest

from tests.backend.helpers import imported


@pytest.fixture
def dataset(db, sample):
    return imported(sample)
