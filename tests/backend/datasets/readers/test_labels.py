import pytest

from backend.datasets.readers.classes import reconcile_classes
from backend.datasets.readers.labels import read_answers, read_labels
from discovery.errors import InputError


@pytest.mark.parametrize("gap", ["", "NA", "nan"])
def test_a_gap_is_an_unknown_label_and_not_a_class(write, index, gap):
    labels = read_labels(write(f"id,True Label\nc,dog\nb,{gap}\na,cat"), index)
    classes = reconcile_classes(labels.class_list)
    assert (classes.names, labels.missing) == (("cat", "dog"), ("b",))
    assert labels.resolve(classes).tolist() == [0, -1, 1]


def test_answers_are_numbered_by_task_worker_and_label(write):
    answers = read_answers(write("annotator,item,answer\nZoé,t1,Yes\nb,t1,no\nZoe\u0301,t2,yes"))
    assert (answers.tasks, answers.task.tolist()) == (("t1", "t2"), [0, 0, 1])
    assert (answers.workers, answers.worker.tolist()) == (("Zoé", "b"), [0, 1, 0])
    assert (answers.labels, answers.label.tolist()) == (("Yes", "no"), [0, 1, 0])


def test_an_answer_without_a_label_is_refused(write):
    with pytest.raises(InputError, match="row 3: the label is empty"):
        read_answers(write("task,worker,label\nt,a,1\nt,b,"))
