"""Paid studies on Prolific. Every amount is a whole number of pence or cents."""

from decimal import Decimal
from math import ceil

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from annotation.models.crowd import Crowd, Link, new_code, new_token
from annotation.models.participant import Ending, Participant

SYMBOLS = {"GBP": "£", "USD": "$"}
LEAST_HOURLY_PAY = {"GBP": 600, "USD": 800}


class Funding(models.Model):
    """The terms on which a crowd is paid."""

    crowd = models.OneToOneField(Crowd, models.CASCADE, primary_key=True, related_name="funding")
    currency = models.CharField(
        max_length=3,
        choices=[("GBP", "Pounds"), ("USD", "US dollars")],
        default="GBP",
        help_text="That of your Prolific workspace.",
    )
    hourly_pay = models.PositiveIntegerField(default=900)
    fee_percent = models.DecimalField(
        "Prolific's fee (%)",
        max_digits=5,
        decimal_places=2,
        default=Decimal("42.8"),
        validators=[MinValueValidator(0)],
        help_text="Reported as 33.3 for academic and 42.8 for corporate accounts. Add any VAT.",
    )
    cap = models.PositiveIntegerField(default=0)
    least_approval_rate = models.PositiveSmallIntegerField(
        "least approval rate (%)", default=90, validators=[MaxValueValidator(100)]
    )
    blocked_studies = models.JSONField(default=list, blank=True)

    def with_fee(self, amount: int) -> int:
        return ceil(amount * (100 + Decimal(self.fee_percent)) / 100)

    def money(self, amount: float) -> str:
        return f"{SYMBOLS[self.currency]}{amount / 100:,.2f}"

    def lock(self) -> None:
        """Whatever commits money holds this row, or two commitments could both fit the cap."""
        self.refresh_from_db(from_queryset=Funding.objects.select_for_update(no_key=True))


class Study(models.Model):
    """`wanted` is the researcher's wish; `status` is what Prolific last said."""

    class Wanted(models.TextChoices):
        DRAFT = "draft"
        RUNNING = "running"
        PAUSED = "paused"
        STOPPED = "stopped"

    # In these statuses, people can take places now or later.
    LIVE = ("PUBLISHING", "SCHEDULED", "ACTIVE", "PAUSED")

    funding = models.ForeignKey(Funding, models.CASCADE, related_name="studies")
    link = models.OneToOneField(Link, models.CASCADE, related_name="study")
    by_hand = models.BooleanField(help_text="Set up on Prolific's site, without the API.")
    internal_name = models.CharField(max_length=32, unique=True, default=new_token)
    external_id = models.CharField(max_length=200, blank=True)
    url = models.TextField(help_text="With Prolific's placeholders.")
    return_code = models.CharField(max_length=8, default=new_code)

    minutes = models.PositiveIntegerField()
    reward = models.PositiveIntegerField()
    places = models.PositiveIntegerField()

    wanted = models.CharField(max_length=8, choices=Wanted, default=Wanted.DRAFT)
    status = models.CharField(max_length=50, blank=True)
    paused_here = models.BooleanField(
        default=False, help_text="A pause made on Prolific's own site is not ours to lift."
    )
    failure = models.TextField(blank=True)
    short_of_money = models.BooleanField(default=False)
    synced_at = models.DateTimeField(null=True)

    @property
    def task(self) -> str:
        return self.link.task


class Submission(models.Model):
    """One person's place in a study. It holds no participant id, so it can outlive an erasure."""

    class Decision(models.TextChoices):
        APPROVE = "approve"
        REQUEST_RETURN = "request_return"
        REJECT = "reject"

    AWAITING_REVIEW = "AWAITING REVIEW"
    TIMED_OUT = "TIMED-OUT"
    AT_WORK = ("RESERVED", "ACTIVE")
    # A decision can still change these.
    OPEN = ("ACTIVE", AWAITING_REVIEW, TIMED_OUT)
    # These free their place and cost nothing, unless one that timed out is then approved.
    GONE = ("RETURNED", TIMED_OUT, "REJECTED")

    study = models.ForeignKey(Study, models.CASCADE, related_name="submissions", db_index=False)
    external_id = models.CharField(max_length=200)
    participant = models.ForeignKey(
        Participant, models.SET_NULL, null=True, related_name="submissions"
    )
    erased = models.BooleanField(default=False)
    status = models.CharField(max_length=50, blank=True)
    entered_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    ending = models.CharField(max_length=16, choices=Ending, blank=True)

    decision = models.CharField(max_length=16, choices=Decision, blank=True)
    message = models.TextField(blank=True)
    rejection_category = models.CharField(max_length=30, blank=True)
    decision_sent = models.BooleanField(default=False)
    failure = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "external_id"], name="one_place")]

    @property
    def is_open(self) -> bool:
        return self.status in self.OPEN

    @property
    def minutes(self) -> float | None:
        if not (self.entered_at and self.ended_at):
            return None
        return (self.ended_at - self.entered_at).total_seconds() / 60


class Bonus(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        # Set before the request that pays, and left if no reply comes. Never sent again.
        UNKNOWN = "unknown"
        SENT = "sent"
        PAID = "paid"
        FAILED = "failed"

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="bonuses")
    amount = models.PositiveIntegerField()
    key = models.CharField(max_length=64, help_text="Makes a form sent twice pay once.")
    state = models.CharField(max_length=8, choices=State, default=State.QUEUED)
    paid_before = models.PositiveIntegerField(
        default=0, help_text="Bonuses of this amount that Prolific listed before this one."
    )
    sent_at = models.DateTimeField(null=True)
    failure = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "key"], name="one_bonus")]
