"""REALLY-KNOWS: which concepts does the heat map highlight?"""

from annotation.errors import InvalidAnswer
from annotation.models import Crowd
from annotation.tasks import concepts
from annotation.tasks.rules import Json

HELD = 1
settle = concepts.settle
unanswerable = concepts.unanswerable


def clean(crowd: Crowd, body: object) -> Json:
    answer = concepts.read(body)
    if answer.nothing == bool(answer.objects):
        raise InvalidAnswer("objects", "either box something, or say that nothing is recognisable")
    return answer.model_dump()
