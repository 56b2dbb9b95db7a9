"""The researcher's form for what participants read: wording, class descriptions and examples."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotation.models import CONCEPT_TASKS, Crowd, Task
from annotation.pages import renditions
from annotation.pages.models import Example
from annotation.pages.wording import DEFAULTS, words_for
from discovery.errors import InputError

# Django refuses a form with over 100 file fields, so a longer list of classes is edited in pages.
CLASSES_A_PAGE = 50
MOST_EXAMPLES = 3
EXAMPLE_SIDE = 320
LARGEST_UPLOAD = 30 * 2**20


@dataclass(frozen=True)
class Section:
    """Fields that belong together. `pictures` are the URLs of a class's current examples."""

    title: str
    fields: list[forms.BoundField]
    pictures: Sequence[str] = ()


class _ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class _ExamplesField(forms.Field):
    """Cleans uploads into small JPEGs, so that no uploaded byte is ever served."""

    widget = _ManyFiles({"accept": "image/*"})

    def to_python(self, value: Sequence[UploadedFile] | None) -> list[bytes]:
        uploads = value or []
        if len(uploads) > MOST_EXAMPLES:
            raise forms.ValidationError(f"Choose at most {MOST_EXAMPLES} pictures.")
        return [self._small(upload) for upload in uploads]

    @staticmethod
    def _small(upload: UploadedFile) -> bytes:
        if (upload.size or 0) > LARGEST_UPLOAD:
            raise forms.ValidationError(f"{upload.name} is over {LARGEST_UPLOAD >> 20} MB.")
        try:
            return renditions.jpeg(upload.read(), EXAMPLE_SIDE)
        except InputError as error:
            raise forms.ValidationError(f"{upload.name}: {error}") from None


class WordingForm(forms.Form):
    """Covers `classes`, by default the crowd's first CLASSES_A_PAGE. All of it is plain text."""

    title = forms.CharField(label="Study title", max_length=200)
    consent_text = forms.CharField(
        max_length=20_000,
        widget=forms.Textarea({"rows": 5}),
        help_text="Each person's record keeps the text that they agreed to.",
    )

    def __init__(
        self,
        crowd: Crowd,
        data: Mapping[str, Any] | None = None,
        files: Any = None,
        classes: Sequence[str] | None = None,
    ) -> None:
        initial = {"title": crowd.title, "consent_text": crowd.consent_text}
        super().__init__(data, files, initial=initial)
        self.crowd = crowd
        covered = set(crowd.classes[:CLASSES_A_PAGE] if classes is None else classes)
        self.classes = {at: name for at, name in enumerate(crowd.classes) if name in covered}
        self.examples: dict[str, list[str]] = defaultdict(list)
        for example in crowd.examples.filter(class_name__in=covered):
            url = renditions.data_url(bytes(example.jpeg), "jpeg")
            self.examples[example.class_name].append(url)
        for task in crowd.tasks:
            self._add_task(task)
        for at, name in self.classes.items():
            self._add_class(at, name)

    def task_sections(self) -> list[Section]:
        tasks = [Section(Task(task).label, self._bound(task)) for task in self.crowd.tasks]
        return [Section("The study", [self["title"], self["consent_text"]]), *tasks]

    def class_sections(self) -> list[Section]:
        return [
            Section(name, self._bound(f"class{at}"), self.examples[name])
            for at, name in self.classes.items()
        ]

    @transaction.atomic
    def save(self) -> None:
        crowd, given = self.crowd, self.cleaned_data
        crowd.title, crowd.consent_text = given["title"], given["consent_text"]
        for task in crowd.tasks:
            words = given.get(f"{task}-vocabulary", "").lower().replace("\n", ",").split(",")
            own = {
                "heading": given[f"{task}-heading"],
                "instructions": given[f"{task}-instructions"],
                "vocabulary": [word for word in dict.fromkeys(map(str.strip, words)) if word],
            }
            crowd.wordings.update_or_create(task=task, defaults=own)
        for at, name in self.classes.items():
            crowd.descriptions[name] = given[f"class{at}-description"]
            pictures = given[f"class{at}-examples"]
            if pictures or given.get(f"class{at}-clear"):
                crowd.examples.filter(class_name=name).delete()
                Example.objects.bulk_create(
                    Example(crowd=crowd, class_name=name, jpeg=jpeg) for jpeg in pictures
                )
        crowd.descriptions = {name: text for name, text in crowd.descriptions.items() if text}
        crowd.save(update_fields=["title", "consent_text", "descriptions"])

    def _bound(self, group: str) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith(f"{group}-")]

    def _add_task(self, task: str) -> None:
        words = words_for(self.crowd, task)
        placeholders = " {class} becomes the item's class, and {a class} adds “a” or “an”."
        self.fields[f"{task}-heading"] = forms.CharField(
            label="Question",
            initial=words.heading,
            max_length=100,
            required=False,
            help_text=f"Left empty, it is “{DEFAULTS[task].heading}”"
            + (placeholders if task in CONCEPT_TASKS else ""),
        )
        self.fields[f"{task}-instructions"] = forms.CharField(
            label="Instructions",
            initial=words.instructions,
            max_length=5_000,
            required=False,
            widget=forms.Textarea({"rows": 3}),
            help_text="Shown above the steps and the worked example.",
        )
        if task in CONCEPT_TASKS:
            self.fields[f"{task}-vocabulary"] = forms.CharField(
                label="Words to suggest",
                initial=", ".join(words.vocabulary),
                max_length=20_000,
                required=False,
                widget=forms.Textarea({"rows": 2}),
                help_text="Names of things in your field, with commas between them.",
            )

    def _add_class(self, at: int, name: str) -> None:
        described = self.crowd.descriptions.get(name, "")
        self.fields[f"class{at}-description"] = forms.CharField(
            label="Description",
            initial=described,
            # An imported description may be longer, and must not block saving the rest.
            max_length=max(300, len(described)),
            required=False,
        )
        self.fields[f"class{at}-examples"] = _ExamplesField(
            label="Example pictures",
            required=False,
            help_text=f"Up to {MOST_EXAMPLES}, not from the dataset. They replace the present ones.",
        )
        if self.examples[name]:
            self.fields[f"class{at}-clear"] = forms.BooleanField(
                label="Remove the example pictures", required=False
            )
