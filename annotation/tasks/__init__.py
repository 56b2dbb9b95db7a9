"""The tasks: what each one accepts as an answer, and how its answers settle."""

from annotation.models import Task
from annotation.tasks import oracle, really_knows, should_know
from annotation.tasks.rules import Rules

RULES: dict[str, Rules] = {
    Task.ORACLE: oracle,
    Task.SHOULD_KNOW: should_know,
    Task.REALLY_KNOWS: really_knows,
}
