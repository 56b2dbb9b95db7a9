import hashlib
import json

from django.db import migrations

NAMES = {
    "backend.datasets.importing.reading.read": "dataset.read",
    "backend.datasets.model_jobs.embed": "dataset.embed",
    "backend.datasets.model_jobs.predict": "dataset.predict",
    "backend.datasets.importing.preparing.assemble": "dataset.assemble",
    "backend.campaigns.preparing.prepare": "campaign.prepare",
    "backend.campaigns.advancing.advance": "campaign.advance",
    "backend.campaigns.find.model_jobs.consult": "campaign.second-opinion",
    "backend.campaigns.explain.choosing.choose": "campaign.choose-representatives",
    "backend.campaigns.explain.model_jobs.survey": "campaign.detect-objects",
    "backend.campaigns.explain.model_jobs.depict": "campaign.graphs-and-heat-maps",
    "backend.campaigns.explain.model_jobs.measure": "campaign.test-causes",
    "backend.campaigns.summarising.summarise": "campaign.summarise",
    "backend.loop.comparing.reading.read": "comparison.read",
    "backend.loop.model_jobs.predict": "comparison.predict",
    "backend.loop.comparing.judging.judge": "comparison.judge",
    "backend.loop.scoring.score": "screening.score",
    "backend.recruitment.syncing.poll": "study.sync",
}


def name_jobs(apps, schema_editor):
    jobs = apps.get_model("jobs", "Job").objects
    renamed = list(jobs.filter(kind__in=NAMES))
    for job in renamed:
        job.kind = NAMES[job.kind]
        named = json.dumps([job.kind, job.arguments], sort_keys=True)
        job.key = hashlib.sha256(named.encode()).hexdigest()
    jobs.bulk_update(renamed, ["kind", "key"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.RenameField("job", "handler", "kind"),
        # Only the empty tables of a restore are ever migrated backwards.
        migrations.RunPython(name_jobs, migrations.RunPython.noop),
    ]
