"""What is stored about crowds, participants, questions and pay."""

from annotation.models.crowd import CONCEPT_TASKS, Crowd, Link, Task
from annotation.models.participant import Ending, Participant, Step
from annotation.models.question import Answer, Problem, Question, Slot

__all__ = [
    "CONCEPT_TASKS",
    "Answer",
    "Crowd",
    "Ending",
    "Link",
    "Participant",
    "Problem",
    "Question",
    "Slot",
    "Step",
    "Task",
]
