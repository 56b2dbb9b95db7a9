import datetime
from decimal import Decimal

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import annotation.models.crowd
import annotation.models.participant


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Crowd",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                (
                    "consent_text",
                    models.TextField(
                        default="You are invited to help a research study by answering questions about pictures or texts. We keep your answers and the time they take under a pseudonym, and may publish them. We do not ask who you are. Taking part is voluntary: you can stop at any moment, and you can ask the researcher to erase your data."
                    ),
                ),
                ("classes", models.JSONField(help_text="Class names, in the order shown.")),
                ("descriptions", models.JSONField(default=dict, help_text="By class name.")),
                ("tasks", models.JSONField(help_text="The tasks on offer.")),
                (
                    "coming",
                    models.JSONField(help_text="The tasks for which more questions will be posed."),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("paused", "Paused"), ("finished", "Finished")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("simulated", models.BooleanField(default=False)),
                (
                    "fitted_answers",
                    models.PositiveIntegerField(default=0, help_text="At the last refit."),
                ),
                (
                    "shows_texts",
                    models.BooleanField(default=False, help_text="Rather than pictures."),
                ),
                (
                    "oracle_answers",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="Leave empty to ask another person only while the verdict is in doubt.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="answers to an oracle question",
                    ),
                ),
                (
                    "concept_answers",
                    models.PositiveSmallIntegerField(
                        default=2,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="answers to a concept question",
                    ),
                ),
                (
                    "oracle_share",
                    models.PositiveIntegerField(
                        default=100,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="oracle questions for each participant",
                    ),
                ),
                (
                    "concept_share",
                    models.PositiveIntegerField(
                        default=8,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="concept questions for each participant",
                    ),
                ),
                ("oracle_lease", models.DurationField(default=datetime.timedelta(seconds=120))),
                ("concept_lease", models.DurationField(default=datetime.timedelta(seconds=900))),
            ],
        ),
        migrations.CreateModel(
            name="Funding",
            fields=[
                (
                    "crowd",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="funding",
                        serialize=False,
                        to="annotation.crowd",
                    ),
                ),
                (
                    "currency",
                    models.CharField(
                        choices=[("GBP", "Pounds"), ("USD", "US dollars")],
                        default="GBP",
                        help_text="That of your Prolific workspace.",
                        max_length=3,
                    ),
                ),
                ("hourly_pay", models.PositiveIntegerField(default=900)),
                (
                    "fee_percent",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("42.8"),
                        help_text="Reported as 33.3 for academic and 42.8 for corporate accounts. Add any VAT.",
                        max_digits=5,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="Prolific's fee (%)",
                    ),
                ),
                ("cap", models.PositiveIntegerField(default=0)),
                (
                    "least_approval_rate",
                    models.PositiveSmallIntegerField(
                        default=90,
                        validators=[django.core.validators.MaxValueValidator(100)],
                        verbose_name="least approval rate (%)",
                    ),
                ),
                ("blocked_studies", models.JSONField(blank=True, default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        default=annotation.models.crowd.new_token,
                        editable=False,
                        max_length=32,
                        unique=True,
                    ),
                ),
                (
                    "platform",
                    models.CharField(
                        choices=[("link", "Plain link"), ("prolific", "Prolific")],
                        default="link",
                        max_length=10,
                    ),
                ),
                (
                    "task",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("oracle", "Oracle"),
                            ("should_know", "SHOULD-KNOW"),
                            ("really_knows", "REALLY-KNOWS"),
                        ],
                        help_text="Leave empty to send each person where there is most to do.",
                        max_length=12,
                    ),
                ),
                ("is_open", models.BooleanField(default=True, verbose_name="open to new people")),
                (
                    "id_parameter",
                    models.CharField(
                        blank=True,
                        help_text="The URL parameter in which a platform sends its id for a person.",
                        max_length=50,
                    ),
                ),
                (
                    "completion_code",
                    models.CharField(
                        blank=True,
                        help_text="Leave empty to give each person their own.",
                        max_length=100,
                    ),
                ),
                (
                    "return_url",
                    models.CharField(
                        blank=True,
                        help_text="Where people go at the end. {id} and {code} are filled in.",
                        max_length=500,
                        verbose_name="return URL",
                    ),
                ),
                (
                    "attention_checks",
                    models.BooleanField(
                        default=False,
                        help_text="Adds two to each oracle share, and stops people who fail both or rush.",
                    ),
                ),
                (
                    "trusted",
                    models.BooleanField(
                        default=False,
                        help_text="Lets people who share a network address, as in a lab, confirm each other.",
                        verbose_name="only people you trust have this link",
                    ),
                ),
                (
                    "crowd",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="annotation.crowd",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        default=annotation.models.crowd.new_token, max_length=32, unique=True
                    ),
                ),
                (
                    "pseudonym",
                    models.CharField(
                        default=annotation.models.participant.new_pseudonym, max_length=12
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        help_text="A platform, `simulated`, or a trusted one.", max_length=12
                    ),
                ),
                (
                    "external_id",
                    models.CharField(blank=True, help_text="Personal data.", max_length=200),
                ),
                ("browser", models.CharField(blank=True, help_text="A keyed hash.", max_length=64)),
                (
                    "address",
                    models.CharField(
                        blank=True,
                        help_text="A keyed hash, kept only for untrusted links.",
                        max_length=64,
                    ),
                ),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("oracle", "Oracle"),
                            ("should_know", "SHOULD-KNOW"),
                            ("really_knows", "REALLY-KNOWS"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "concept_task",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("oracle", "Oracle"),
                            ("should_know", "SHOULD-KNOW"),
                            ("really_knows", "REALLY-KNOWS"),
                        ],
                        help_text="The only one that they may ever do.",
                        max_length=12,
                    ),
                ),
                (
                    "step",
                    models.CharField(
                        choices=[
                            ("consent", "Consent"),
                            ("instructions", "Instructions"),
                            ("practice", "Practice"),
                            ("questions", "Questions"),
                            ("comment", "Comment"),
                            ("done", "Done"),
                        ],
                        default="consent",
                        max_length=12,
                    ),
                ),
                ("practice_tries", models.PositiveSmallIntegerField(default=0)),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("completed", "Completed"),
                            ("no_consent", "No Consent"),
                            ("failed_practice", "Failed Practice"),
                            ("left", "Left"),
                        ],
                        max_length=16,
                    ),
                ),
                ("consent_text", models.TextField(blank=True)),
                ("consented_at", models.DateTimeField(null=True)),
                ("comment", models.TextField(blank=True)),
                (
                    "completion_code",
                    models.CharField(default=annotation.models.crowd.new_code, max_length=8),
                ),
                ("share", models.PositiveIntegerField()),
                (
                    "done",
                    models.PositiveIntegerField(
                        default=0, help_text="Answers given towards this share."
                    ),
                ),
                ("turns", models.PositiveIntegerField(default=0, help_text="Leases ever taken.")),
                ("entered_at", models.DateTimeField(auto_now_add=True)),
                (
                    "active_at",
                    models.DateTimeField(help_text="When they last took a step or answered."),
                ),
                ("waiting_since", models.DateTimeField(null=True)),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("good", "In good standing"),
                            ("stopped", "Given no more work"),
                            ("excluded", "Answers excluded"),
                        ],
                        default="good",
                        max_length=10,
                    ),
                ),
                ("accuracy", models.FloatField(default=0.85, help_text="Estimated, as an oracle.")),
                (
                    "crowd",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participants",
                        to="annotation.crowd",
                    ),
                ),
                (
                    "link",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="participants",
                        to="annotation.link",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("oracle", "Oracle"),
                            ("should_know", "SHOULD-KNOW"),
                            ("really_knows", "REALLY-KNOWS"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("verdict", "Verdict"),
                            ("gold", "Gold"),
                            ("attention", "Attention"),
                        ],
                        default="verdict",
                        max_length=10,
                    ),
                ),
                (
                    "subject",
                    models.BigIntegerField(help_text="The poser's own number for the item."),
                ),
                (
                    "token",
                    models.CharField(
                        default=annotation.models.crowd.new_token, max_length=32, unique=True
                    ),
                ),
                ("stored_content", models.JSONField()),
                ("priority", models.FloatField(default=0, help_text="Highest first.")),
                ("expected", models.TextField(help_text="Never sent to a browser.", null=True)),
                (
                    "verdict",
                    models.JSONField(help_text="What the answers so far amount to.", null=True),
                ),
                ("confidence", models.FloatField(default=0)),
                (
                    "answer_count",
                    models.PositiveIntegerField(default=0, help_text="Those that count."),
                ),
                ("settled", models.BooleanField(default=False)),
                ("first_settled_at", models.DateTimeField(null=True)),
                ("overruled", models.BooleanField(default=False)),
                (
                    "crowd",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="annotation.crowd",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Problem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("reported_at", models.DateTimeField(auto_now_add=True)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="problems",
                        to="annotation.participant",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="problems",
                        to="annotation.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("body", models.JSONField()),
                ("seconds", models.FloatField()),
                ("given_at", models.DateTimeField()),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="annotation.participant",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="annotation.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("by", models.CharField(max_length=150)),
                ("before", models.JSONField(null=True)),
                ("after", models.JSONField(null=True)),
                ("made_at", models.DateTimeField(auto_now_add=True)),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rulings",
                        to="annotation.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Slot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("oracle", "Oracle"),
                            ("should_know", "SHOULD-KNOW"),
                            ("really_knows", "REALLY-KNOWS"),
                        ],
                        max_length=12,
                    ),
                ),
                ("subject", models.BigIntegerField()),
                ("priority", models.FloatField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("leased", "Leased"),
                            ("lapsed", "Lapsed"),
                            ("skipped", "Skipped"),
                            ("answered", "Answered"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                (
                    "turn",
                    models.PositiveIntegerField(
                        default=0, help_text="Orders one participant's leases."
                    ),
                ),
                ("leased_at", models.DateTimeField(null=True)),
                ("expires_at", models.DateTimeField(null=True)),
                ("draft", models.JSONField(null=True)),
                ("draft_revision", models.BigIntegerField(default=-1)),
                (
                    "crowd",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slots",
                        to="annotation.crowd",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slots",
                        to="annotation.participant",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slots",
                        to="annotation.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "by_hand",
                    models.BooleanField(help_text="Set up on Prolific's site, without the API."),
                ),
                (
                    "internal_name",
                    models.CharField(
                        default=annotation.models.crowd.new_token, max_length=32, unique=True
                    ),
                ),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("url", models.TextField(help_text="With Prolific's placeholders.")),
                (
                    "return_code",
                    models.CharField(default=annotation.models.crowd.new_code, max_length=8),
                ),
                ("minutes", models.PositiveIntegerField()),
                ("reward", models.PositiveIntegerField()),
                ("places", models.PositiveIntegerField()),
                (
                    "wanted",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("stopped", "Stopped"),
                        ],
                        default="draft",
                        max_length=8,
                    ),
                ),
                ("status", models.CharField(blank=True, max_length=50)),
                (
                    "paused_here",
                    models.BooleanField(
                        default=False,
                        help_text="A pause made on Prolific's own site is not ours to lift.",
                    ),
                ),
                ("failure", models.TextField(blank=True)),
                ("short_of_money", models.BooleanField(default=False)),
                ("synced_at", models.DateTimeField(null=True)),
                (
                    "link",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="study",
                        to="annotation.link",
                    ),
                ),
                (
                    "funding",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="studies",
                        to="annotation.funding",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", models.CharField(max_length=200)),
                ("erased", models.BooleanField(default=False)),
                ("status", models.CharField(blank=True, max_length=50)),
                ("entered_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("completed", "Completed"),
                            ("no_consent", "No Consent"),
                            ("failed_practice", "Failed Practice"),
                            ("left", "Left"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "decision",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("approve", "Approve"),
                            ("request_return", "Request Return"),
                            ("reject", "Reject"),
                        ],
                        max_length=16,
                    ),
                ),
                ("message", models.TextField(blank=True)),
                ("rejection_category", models.CharField(blank=True, max_length=30)),
                ("decision_sent", models.BooleanField(default=False)),
                ("failure", models.TextField(blank=True)),
                (
                    "participant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="submissions",
                        to="annotation.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="annotation.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Bonus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("amount", models.PositiveIntegerField()),
                (
                    "key",
                    models.CharField(help_text="Makes a form sent twice pay once.", max_length=64),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("unknown", "Unknown"),
                            ("sent", "Sent"),
                            ("paid", "Paid"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=8,
                    ),
                ),
                (
                    "paid_before",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="Bonuses of this amount that Prolific listed before this one.",
                    ),
                ),
                ("sent_at", models.DateTimeField(null=True)),
                ("failure", models.TextField(blank=True)),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bonuses",
                        to="annotation.submission",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(fields=["crowd", "browser"], name="annotation__crowd_i_4c47b8_idx"),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(fields=["crowd", "address"], name="annotation__crowd_i_75ebd5_idx"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=("crowd", "source", "external_id"),
                name="one_participant_for_an_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(
                fields=("crowd", "purpose", "task", "subject"), name="one_question_for_a_subject"
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                fields=("question", "participant"), name="one_answer_a_person"
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                condition=models.Q(("state", "open")),
                fields=["crowd", "task", "-priority", "id"],
                name="open_slots",
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                condition=models.Q(("state", "leased")),
                fields=["crowd", "expires_at"],
                name="leases",
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                fields=["participant", "state"], name="annotation__partici_5e2776_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                fields=["participant", "subject"], name="annotation__partici_894401_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="slot",
            constraint=models.UniqueConstraint(
                fields=("question", "participant"), name="one_slot_a_person"
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(fields=("study", "external_id"), name="one_place"),
        ),
        migrations.AddConstraint(
            model_name="bonus",
            constraint=models.UniqueConstraint(fields=("submission", "key"), name="one_bonus"),
        ),
    ]
