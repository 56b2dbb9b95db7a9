"""SHOULD-KNOW: which concepts make this picture its class?"""

from annotation.errors import InvalidAnswer
from annotation.models import Crowd
from annotation.tasks import concepts
from annotation.tasks.rules import Json

HELD = 1
settle = concepts.settle
unanswerable = concepts.unanswerable


def clean(crowd: Crowd, body: object) -> Json:
    answer = concepts.read(body)
    if answer.nothing:
        raise InvalidAnswer("nothing", "this task has no such answer")
    if not answer.objects:
        raise InvalidAnswer("objects", "keep or add at least one object")
    return answer.model_dump()
