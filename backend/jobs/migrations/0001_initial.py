import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=120, unique=True)),
                ("queue", models.CharField(max_length=10)),
                ("heartbeat_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("handler", models.CharField(max_length=200)),
                ("arguments", models.JSONField()),
                ("key", models.CharField(max_length=64)),
                (
                    "queue",
                    models.CharField(
                        choices=[("light", "Light"), ("model", "Model"), ("command", "Command")],
                        max_length=8,
                    ),
                ),
                ("topic", models.CharField(max_length=40)),
                ("title", models.CharField(max_length=80)),
                ("size", models.PositiveIntegerField(default=1)),
                ("reached", models.PositiveIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=8,
                    ),
                ),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("setbacks", models.PositiveIntegerField(default=0)),
                ("failure", models.TextField(blank=True)),
                ("worker", models.CharField(blank=True, max_length=120)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("sent_at", models.DateTimeField(null=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["state", "queue", "id"], name="jobs_job_state_6a1de2_idx"),
                    models.Index(fields=["topic", "state"], name="jobs_job_topic_425863_idx"),
                    models.Index(fields=["key"], name="jobs_job_key_10cd61_idx"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(
                            ("state", "waiting"), ("state", "running"), _connector="OR"
                        ),
                        fields=("key", "state"),
                        name="one_live_job_for_a_key",
                    )
                ],
            },
        ),
    ]
