"""How long the API's lists and downloads take, with 100,000 items and 100,000 answers."""

import time

import httpx

from benchmarks.api.home import fresh_home, served
from benchmarks.harness import print_table, timed

ITEMS, ANSWERED_ITEMS, PEOPLE = 100_000, 20_000, 5
ASKED = 40
PAGE = 500
LISTS = (
    *("queries/?", "items/?", "items/?order=error_probability&"),
    *("items/?show=unlabelled&prediction=positive&", "blind-spots/?", "triples/?"),
    *("answers/?", "answers/?task=oracle&source=link&"),
)


def last_page(api: httpx.Client, path: str) -> tuple[int, str]:
    count = api.get(path).raise_for_status().json()["count"]
    address = f"{path}limit={PAGE}&offset={max(count - PAGE, 0)}"
    seconds, _ = timed(lambda: api.get(address).raise_for_status(), repeats=7)
    return count, f"{1000 * seconds:.0f} ms"


def download(api: httpx.Client, path: str) -> tuple[int, str, str]:
    """Its rows, and the time to the first of them and to the last."""
    start, first, lines = time.perf_counter(), None, 0
    with api.stream("GET", path) as reply:
        for chunk in reply.raise_for_status().iter_bytes():
            lines += chunk.count(b"\n")
            first = first or (time.perf_counter() - start if lines > 1 else None)
    return lines - 1, f"{1000 * first:.0f} ms", f"{time.perf_counter() - start:.2f} s"


def main() -> None:
    with fresh_home() as program:
        from tests.backend.helpers import answer_oracle, fresh_results, launched, small_plan
        from tests.backend.reports.bulk import add_answers, imported_texts

        dataset, truth = imported_texts(program.folder, ITEMS)
        campaign = launched(dataset, small_plan(ASKED, strategy="random", oracle_answers=1))
        answer_oracle(campaign, truth)
        fresh_results(campaign)
        add_answers(campaign, ANSWERED_ITEMS, PEOPLE)
        base = f"campaigns/{campaign.pk}/"
        with served(program) as (api, _):
            paths = ["campaigns/?", "datasets/?", *(base + path for path in LISTS)]
            rows = [(f"`{p.removeprefix(base).rstrip('?&')}`", *last_page(api, p)) for p in paths]
            print_table(["List", "Rows", "Last page, median of 7"], rows)
            names = ("items.csv", "answers.csv")
            rows = [(f"`{name}`", *download(api, f"{base}files/{name}")) for name in names]
            print_table(["File", "Rows", "First row", "Last row"], rows)


if __name__ == "__main__":
    main()
