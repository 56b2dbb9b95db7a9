import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from backend.cli import campaigns, importing, recognising
from backend.cli.base import ProductCommand
from backend.cli.outputs import Output
from backend.cli.waiting import showing_progress
from backend.jobs.progress import wait_for
from backend.loop.comparing import follow_up, request
from backend.loop.comparing.outcome import FILES, Compared, outcome_of
from backend.loop.models import Comparison
from backend.reports.wording import counted
from backend.simulation.people import CrowdSettings
from discovery.errors import InputError

# A user's mistake exits with 1, and a wrong option with 2.
REGRESSION = 3


class Command(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        campaigns.add_campaign_argument(parser)
        add = parser.add_argument
        add("--predictions", metavar="FILE", help="the new version's, for the audited dataset")
        add("--model", metavar="REF", help="the new version itself, as `import` takes it")
        add("--retrained-on", metavar="FILE", help="a table of the ids it was trained on")
        add("--out", type=Path, required=True, metavar="DIR")
        add(
            "--fail-on-regression",
            action="store_true",
            help=f"exit with {REGRESSION} if it is worse overall, or a blind spot has grown",
        )
        add("--follow-up", action="store_true", help="launch a campaign on it, with every label")
        add = parser.add_argument_group("the follow-up of a simulated campaign").add_argument
        add("--truth", type=Path, metavar="FILE", help="a table of id and label")
        add("--truth-boxes", type=Path, metavar="FILE", help="COCO boxes, for the concept tasks")

    def handle(self, *, campaign: str, out: Path, truth: Path | None, **options: Any) -> None:
        found = campaigns.finished_campaign(campaign)
        if bool(truth) != (options["follow_up"] and found.crowd.simulated):
            raise InputError(
                "The --follow-up of a simulated campaign needs --truth, and only that."
            )
        tables = [name for name in ("predictions", "retrained_on") if options[name]]
        files = request.VersionFiles(
            **{name: importing.absolute(options[name]) for name in tables},
            model=importing.model_reference(options["model"] or ""),
            uploaded=False,
        )
        inputs = [files.predictions, files.retrained_on, truth, options["truth_boxes"]]
        output = Output(recognising.in_folder(out, FILES), inputs)
        comparison = request.start(found, files)
        try:
            with showing_progress([comparison.topic]):
                wait_for([comparison.topic])
        except BaseException:
            request.delete(comparison)
            raise
        comparison = Comparison.objects.get(pk=comparison.pk)
        outcome = outcome_of(comparison)
        assert outcome
        output.write({out / name: file(comparison, outcome) for name, (_, file) in FILES.items()})
        _report(outcome, out)

        if options["follow_up"]:
            _follow_up(comparison, truth, options["truth_boxes"])
        elif outcome.newly_confident:
            print("--follow-up launches a campaign on the new version that reuses every label.")
        if options["fail_on_regression"] and outcome.regression:
            print("The new version is a regression.", file=sys.stderr)
            sys.exit(REGRESSION)
        if options["fail_on_regression"] and outcome.overall is None:
            raise InputError("Without a random sample, a regression cannot be ruled out.")


def _report(outcome: Compared, out: Path) -> None:
    print(
        f"Campaign {outcome.campaign}{', simulated' * outcome.simulated}: {outcome.new_version} "
        f"against {outcome.old_version}, on {counted(outcome.judged, 'labelled item')}."
    )
    if outcome.retrained_on:
        print(f"Left out: {counted(outcome.retrained_on, 'item')} used for retraining.")
    print(outcome.headline)
    for at, spot in enumerate(outcome.blind_spots):
        if at < campaigns.BLIND_SPOTS_SHOWN or spot.verdict not in ("remains", "unknown"):
            print(f"  {spot.blind_spot}. {spot.title}: {spot.verdict}")
    for change in outcome.classes:
        if change.verdict not in ("remains", "unknown"):
            print(f"  Wrongly saying “{change.prediction}”: {change.verdict}")
    print(f"The files are in {out}.")
    if outcome.newly_confident:
        print(
            f"The new version is also confident of {counted(outcome.newly_confident, 'item')} "
            "outside the audited pool."
        )
    for warning in outcome.warnings:
        print(warning, file=sys.stderr)


def _follow_up(comparison: Comparison, truth: Path | None, boxes: Path | None) -> None:
    earlier = comparison.campaign
    if truth is None:
        campaign = follow_up.launch(comparison)
        print(f"Launched campaign {campaign.pk}. `blindspotter serve` opens it to participants.")
        return
    assert earlier.simulation
    crowd = CrowdSettings(**{k: v for k, v in earlier.simulation.items() if k != "scores"})
    plan, name = follow_up.plan_of(comparison), follow_up.name_of(comparison)
    campaign = campaigns.simulate(earlier.dataset, plan, crowd, truth, boxes, name, comparison)
    campaigns.report(campaign, None)
