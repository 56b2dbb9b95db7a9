import pytest

from backend.accounts.access import researcher
from backend.simulation.demo.sample import write_sample
from tests.backend.admin.helpers import new_researcher, signed_in
from tests.backend.helpers import imported, launched


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """Just more than a page of the gallery."""
    return write_sample(tmp_path_factory.mktemp("sample"), size=60)


@pytest.fixture
def ada(db):
    return new_researcher("ada")


@pytest.fixture
def bob(db):
    return new_researcher("bob")


@pytest.fixture
def client(ada):
    """Signed in as an ordinary researcher, who owns `dataset` and `campaign`."""
    return signed_in(ada)


@pytest.fixture
def administrator(db):
    return signed_in(researcher())


@pytest.fixture
def dataset(ada, sample):
    return imported(sample, owner=ada)


@pytest.fixture
def campaign(dataset):
    return launched(dataset)


@pytest.fixture(autouse=True)
def _no_second_opinion(settings):
    settings.IMAGE_OPINION = settings.TEXT_OPINION = "none"
