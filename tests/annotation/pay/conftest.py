import pytest

from annotation import path
from annotation.models import Funding, Study, Task
from annotation.pay import studies
from annotation.pay.sync import sync

from ..helpers import answer, make_crowd, take, visit, walk_to_questions
from .mock_prolific import mock_prolific


@pytest.fixture
def prolific(settings):
    with mock_prolific(settings) as mock:
        yield mock


class Scene:
    """A funded crowd with one oracle study: 2 places at £0.45, and a fee of a third."""

    def __init__(self, prolific):
        self.prolific = prolific
        self.crowd = make_crowd(6, oracle_answers=1, oracle_share=5)
        self.funding = Funding(crowd=self.crowd, cap=10_000, fee_percent="33.3")
        studies.draft(self.funding, self.left(), lambda link: f"https://lab.example/{link.token}")
        self.crowd.links.update(attention_checks=False)

    @property
    def study(self):
        return Study.objects.earliest("pk")

    @property
    def remote(self):
        return self.prolific.studies[self.study.external_id]

    def left(self):
        return {Task.ORACLE: self.crowd.questions.filter(settled=False).count()}

    def sync(self):
        return sync(Funding.objects.get(), self.left(), lambda url: None)

    def publish(self):
        studies.publish(self.funding, confirmed_total=studies.price(self.funding))
        self.sync()

    def arrive(self, name, **options):
        place = self.prolific.accept(self.study.external_id, name, **options)
        return place, visit(self.crowd, name, link=self.study.link, **place)

    def work(self, name):
        """Does a whole share. Returns the submission as Prolific holds it."""
        place, participant = self.arrive(name)
        walk_to_questions(participant)
        while take(participant):
            answer(participant, "kitchen")
        participant.crowd.coming = []
        participant.crowd.save()
        path.finish_questions(participant)
        path.complete(participant)
        self.prolific.finish(place, path.completion(participant).code)
        return self.prolific.submissions[place["SESSION_ID"]]


@pytest.fixture
def drafted(db, prolific):
    return Scene(prolific)


@pytest.fixture
def live(drafted):
    drafted.publish()
    return drafted
