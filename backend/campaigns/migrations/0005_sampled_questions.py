import hashlib
import json

import numpy as np
from django.core.files.storage import default_storage
from django.db import migrations


def expect_predictions(apps, schema_editor):
    """A sampled question was one that expected no label."""
    questions = apps.get_model("annotation", "Question").objects
    for campaign in apps.get_model("campaigns", "Campaign").objects.all():
        sampled = questions.filter(
            crowd=campaign.pk,
            task="oracle",
            purpose="verdict",
            subject__in=campaign.queries.filter(blind=True).values("position"),
        )
        if not (sampled := list(sampled)):
            continue
        with default_storage.open(campaign.classifier.predicted) as file:
            predicted = np.load(file)
        for question in sampled:
            question.expected = campaign.classifier.dataset.classes[predicted[question.subject]]
            question.in_sample = True
        questions.bulk_update(sampled, ["expected", "in_sample"], batch_size=200)


def summarise_again(apps, schema_editor):
    """Provisional results are worked out anew. Final ones may be in print, and stay."""
    jobs = apps.get_model("jobs", "Job").objects
    results = apps.get_model("campaigns", "CampaignArtefact").objects.filter(kind="results")
    for campaign in results.exclude(campaign__stage="finished").values_list("campaign", flat=True):
        job = {"kind": "campaign.summarise", "arguments": {"campaign": campaign}}
        jobs.get_or_create(
            key=hashlib.sha256(json.dumps(list(job.values()), sort_keys=True).encode()).hexdigest(),
            state="waiting",
            defaults={
                **job,
                "queue": "light",
                "topic": f"campaign:{campaign}",
                "title": "Updating the results",
            },
        )


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0002_verdict_weights"),
        ("campaigns", "0004_detector"),
        ("jobs", "0002_stable_names"),
    ]

    operations = [
        migrations.RunPython(expect_predictions, migrations.RunPython.noop),
        migrations.RunPython(summarise_again, migrations.RunPython.noop),
    ]
