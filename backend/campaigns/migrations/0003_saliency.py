from django.db import migrations, models


def name_the_methods(apps, schema_editor):
    """A function may or may not have given gradients, so its method stays unknown."""
    representatives = apps.get_model("campaigns", "Representative").objects.exclude(heat_map="")
    for each in representatives.select_related("campaign__classifier__dataset").iterator():
        classifier, asked = each.campaign.classifier, each.campaign.stored_plan["saliency"]
        if each.heat_map.endswith(f"/heat-maps/{classifier.pk}/{each.position}.png"):
            method = "supplied"
        elif classifier.dataset.kind == "texts":
            method = "deletion"
        else:
            method = asked if asked == "occlusion" or ".py:" not in classifier.reference else ""
        representatives.filter(pk=each.pk).update(saliency=method)


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0002_artefacts")]

    operations = [
        migrations.AddField(
            model_name="representative",
            name="saliency",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.RunPython(name_the_methods, migrations.RunPython.noop),
    ]
