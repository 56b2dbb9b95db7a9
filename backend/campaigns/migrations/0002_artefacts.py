import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0001_initial")]

    operations = [
        migrations.RenameModel("Product", "CampaignArtefact"),
        migrations.AddField(
            "campaignartefact", "version", models.PositiveSmallIntegerField(default=1)
        ),
        migrations.AlterField("campaignartefact", "kind", models.CharField(max_length=12)),
        migrations.AlterField(
            "campaignartefact",
            "campaign",
            models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="artefacts",
                to="campaigns.campaign",
            ),
        ),
    ]
