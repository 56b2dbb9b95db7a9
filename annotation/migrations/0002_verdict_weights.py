from django.db import migrations, models


def carry_over(apps, schema_editor):
    apps.get_model("annotation", "Participant").objects.update(own_accuracy=models.F("accuracy"))
    # Each crowd is fitted again, which gives its verdicts their ratios.
    apps.get_model("annotation", "Crowd").objects.update(fitted_answers=0)
    apps.get_model("annotation", "Question").objects.update(confirmed=models.F("settled"))
    questions = apps.get_model("annotation", "Question").objects.filter(task="oracle")
    for gold in questions.filter(purpose="gold"):
        source = questions.filter(crowd=gold.crowd_id, purpose="verdict", subject=gold.subject)
        for verdict, settled in source.values_list("verdict", "settled"):
            gold.expected = verdict.get("label") if settled and verdict else None
            gold.save(update_fields=["expected"])


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="crowd",
            name="accuracy",
            field=models.FloatField(default=0.85),
        ),
        migrations.AddField(
            model_name="crowd",
            name="sample_surprise_rate",
            field=models.FloatField(default=0.1),
        ),
        migrations.AddField(
            model_name="crowd",
            name="surprise_rate",
            field=models.FloatField(default=0.1),
        ),
        migrations.AddField(
            model_name="participant",
            name="own_accuracy",
            field=models.FloatField(
                default=0.85, help_text="The same by their record alone, without the crowd's."
            ),
        ),
        migrations.AddField(
            model_name="question",
            name="in_sample",
            field=models.BooleanField(default=False, help_text="Whether it was drawn at random."),
        ),
        migrations.AddField(
            model_name="question",
            name="log_ratio",
            field=models.FloatField(
                help_text="The answers' log-likelihood ratio against the expected label.", null=True
            ),
        ),
        migrations.AddField(
            model_name="question",
            name="confirmed",
            field=models.BooleanField(default=False, help_text="Sure enough to be reported."),
        ),
        migrations.AddField(
            model_name="question",
            name="closed",
            field=models.BooleanField(
                default=False, help_text="A crowd answered it before one answer came to be final."
            ),
        ),
        migrations.RunPython(carry_over, migrations.RunPython.noop),
    ]
