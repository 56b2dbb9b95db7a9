import pytest
from django.core.management import call_command

from discovery.errors import InputError
from tests.backend.helpers import table

pytestmark = pytest.mark.django_db


def settle(tmp_path, text, out="results/labels.csv"):
    (tmp_path / "answers.csv").write_text(text, encoding="utf-8")
    call_command("consensus", str(tmp_path / "answers.csv"), "--out", str(tmp_path / out))
    return table(tmp_path / out)


def test_each_task_gets_a_label_and_repeating_an_answer_adds_no_weight(tmp_path, capsys):
    rows = ["007,a,café", "007,b,café", *["007,c,dog"] * 5, "x,a,dog", "x,b,dog", "x,c,dog"]
    split, unanimous = settle(tmp_path, "\n".join(["task,worker,label", *rows]))
    assert [(row["task"], row["label"]) for row in (split, unanimous)] == [
        ("007", "café"),
        ("x", "dog"),
    ]
    assert float(split["confidence"]) < float(unanimous["confidence"]) <= 1
    assert "Left out 4 rows" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "out", "message"),
    [
        ("task,label\n1,a", "out.csv", "`worker` column"),
        ("task,worker,label\n1,w,a\n2,w,", "out.csv", "row 3"),
        ("task,worker,label\n1,w,a", "answers.csv", "overwrite"),
        ("task,worker,label\n1,w,a", ".", "Cannot write"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, out, message):
    with pytest.raises(InputError, match=message):
        settle(tmp_path, text, out)
