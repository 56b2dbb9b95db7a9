"""What the researcher fills in about links, pay and verdicts."""

import re
from decimal import Decimal
from typing import Any

from django import forms
from django.core.validators import URLValidator

from annotation.models import Crowd, Funding, Link, Task
from annotation.tasks import oracle
from annotation.tasks.rules import Json
from discovery.scenes import HIGHEST_RATING, LOWEST_RATING, Marking


class MoneyField(forms.DecimalField):
    """Typed in pounds or dollars, and cleaned to pence or cents."""

    def __init__(self, most: int, **options: Any) -> None:
        super().__init__(min_value=Decimal("0.01"), max_value=most, decimal_places=2, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value / 100:.2f}" if isinstance(value, int) else value

    def clean(self, value: Any) -> int:
        return int(super().clean(value) * 100)


class TermsForm(forms.ModelForm[Funding]):
    hourly_pay = MoneyField(1_000, help_text="At least £6 or $8. Prolific recommends £9 or $12.")
    cap = MoneyField(
        1_000_000,
        label="Spending cap",
        help_text="Places, bonuses and fees together never pass this.",
    )
    blocked = forms.CharField(
        label="Keep out people from these studies",
        required=False,
        help_text="Prolific study ids, with spaces or commas between them.",
    )

    class Meta:
        model = Funding
        fields = ["currency", "hourly_pay", "fee_percent", "cap", "least_approval_rate"]

    def clean_blocked(self) -> str:
        self.instance.blocked_studies = re.findall(r"[^\s,]+", self.cleaned_data["blocked"])
        return " ".join(self.instance.blocked_studies)


class BonusForm(forms.Form):
    amount = MoneyField(1_000)


class LinkForm(forms.ModelForm[Link]):
    class Meta:
        model = Link
        fields = [
            *("task", "id_parameter", "completion_code", "return_url"),
            *("is_open", "attention_checks", "trusted"),
        ]

    def clean_task(self) -> str:
        task: str = self.cleaned_data["task"]
        if task and task not in self.instance.crowd.tasks:
            raise forms.ValidationError(f"This campaign has no {Task(task).label} task.")
        return task

    def clean_return_url(self) -> str:
        url: str = self.cleaned_data["return_url"]
        if url:
            URLValidator(["https", "http"])(url)
        return url


class LabelForm(forms.Form):
    """Overrules an oracle verdict."""

    verdict = forms.TypedChoiceField(label="Your verdict", coerce=int)

    def __init__(self, data: Any, crowd: Crowd) -> None:
        super().__init__(data)
        self._bodies = [*map(oracle.verdict_of, [*crowd.classes, None]), oracle.CANT_TELL]
        choices = [("", "Choose…"), *enumerate(map(describe, self._bodies))]
        self.fields["verdict"].choices = choices  # type: ignore[attr-defined]

    def body(self) -> Json:
        chosen: int = self.cleaned_data["verdict"]
        return self._bodies[chosen]


class ConceptForm(forms.Form):
    keep = forms.BooleanField(required=False)
    name = forms.CharField(max_length=60)
    rating = forms.IntegerField(min_value=LOWEST_RATING, max_value=HIGHEST_RATING)
    indispensable = forms.BooleanField(required=False)


class MarkingForm:
    """Overrules a concept verdict: each object and relation can be dropped, renamed or rated."""

    def __init__(self, data: Any, marking: Marking) -> None:
        self._marking = marking
        names = [each.name for each in marking.objects]
        initial = [vars(each) for each in marking.objects] + [
            vars(each)
            | {"name": each.predicate, "between": f"{names[each.subject]} → {names[each.object]}"}
            for each in marking.relations
        ]
        self.rows = [
            ConceptForm(
                data, prefix=str(at), initial=each | {"keep": True, "rating": round(each["rating"])}
            )
            for at, each in enumerate(initial)
        ]
        for row in self.rows:
            for field in row:
                field.field.widget.attrs["aria-label"] = f"{field.label}: {row.initial['name']}"

    def is_valid(self) -> bool:
        return all(row.is_valid() for row in self.rows)

    def body(self) -> Json:
        objects, relations = self._marking.objects, self._marking.relations
        said = [row.cleaned_data for row in self.rows]
        judged = [{key: each[key] for key in ("rating", "indispensable")} for each in said]
        kept = [at for at in range(len(objects)) if said[at]["keep"]]
        return {
            "objects": [
                judged[at]
                | {"name": said[at]["name"], "box": vars(objects[at].box)}
                | {"attributes": list(objects[at].attributes)}
                for at in kept
            ],
            "relations": [
                judged[at]
                | {"subject": kept.index(each.subject), "object": kept.index(each.object)}
                | {"predicate": said[at]["name"]}
                for at, each in enumerate(relations, len(objects))
                if said[at]["keep"] and each.subject in kept and each.object in kept
            ],
            "nothing": not kept,
        }


def describe(body: Json | None) -> str:
    """An answer or a verdict in a few words."""
    if body is None:
        return "–"
    if "label" in body:
        return str(body["label"])
    if "other" in body:
        return "Can’t tell" if body == oracle.CANT_TELL else "None of these"
    names = [f"{each['name']} ({each['rating']:g})" for each in body.get("objects", [])]
    return ", ".join(names) or "Nothing"
