"""What the researcher adds to the pages: their own wording, and example pictures of classes."""

from django.db import models

from annotation.models import Crowd, Task


class Wording(models.Model):
    """One task's words, where they differ from the defaults."""

    crowd = models.ForeignKey(Crowd, models.CASCADE, related_name="wordings", db_index=False)
    task = models.CharField(max_length=12, choices=Task)
    heading = models.CharField(max_length=100, blank=True)
    instructions = models.TextField(blank=True)
    vocabulary = models.JSONField(default=list, help_text="Object names to suggest first.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["crowd", "task"], name="one_wording_a_task")]


class Example(models.Model):
    """A few kilobytes each, so they live in the database and go when their crowd does."""

    crowd = models.ForeignKey(Crowd, models.CASCADE, related_name="examples")
    class_name = models.TextField()
    jpeg = models.BinaryField()

    class Meta:
        ordering = ["pk"]
