"""A crowd that arrives within a minute and answers every five seconds, with the search running.

python -m benchmarks.deployment.crowd postgresql 500
"""

import argparse
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from benchmarks.deployment.site import DATABASES, open_site
from benchmarks.deployment.visitor import Log, TimeUp, Visitor
from benchmarks.harness import print_table
from discovery.consensus.redundancy import MOST_ANSWERS

ARRIVAL_SECONDS = 60
THINKING_SECONDS = 5
# Each answer goes to one open slot, so an answer with no answered slot of its own is surplus.
SURPLUS = f"""
    SELECT (SELECT count(*) FROM annotation_answer)
         - (SELECT count(*) FROM annotation_slot WHERE state = 'answered')
         + (SELECT count(*) FROM annotation_question WHERE answer_count > {MOST_ANSWERS})
"""


def run(site, people, seconds):
    log, start = Log(), time.monotonic()

    def take_part(number):
        chance = random.Random(number)
        time.sleep(chance.uniform(0, ARRIVAL_SECONDS))
        with suppress(TimeUp):
            visitor = Visitor(site.study.link, log, start + seconds)
            if visitor.enter():
                visitor.work(lambda: THINKING_SECONDS * chance.uniform(0.8, 1.2))

    with ThreadPoolExecutor(people) as threads:
        list(threads.map(take_part, range(people)))
    return log


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", choices=DATABASES)
    parser.add_argument("people", type=int)
    parser.add_argument("--seconds", type=int, default=90, choices=range(60, 601), metavar="N")
    options = parser.parse_args()
    with open_site(options.database, budget=10_000) as site:
        before = site.cpu()
        log = run(site, options.people, options.seconds)
        used = {part: seconds - before[part] for part, seconds in site.cpu().items()}
        [(surplus,)] = site.program.rows(SURPLUS)
        [(stored,)] = site.program.rows("SELECT count(*) FROM annotation_answer")

    def percentiles(kinds):
        times = [1000 * seconds for kind, seconds in log.times if kind in kinds]
        return " / ".join(f"{value:.0f}" for value in np.percentile(times, [50, 95, 99]))

    figures = {
        "Database": options.database,
        "People": options.people,
        "Answers acknowledged / stored": f"{len(log.acknowledged):,} / {stored:,}",
        "Answering, ms: median / 95% / 99%": percentiles({"answer"}),
        "All requests": percentiles({kind for kind, _ in log.times}),
        "Errors": dict(Counter(log.errors)) or 0,
        "Surplus answers": surplus,
        "Longest wait for a question, s": f"{max(log.waits):.1f}",
        "CPU seconds: web / search / database": " / ".join(f"{each:.0f}" for each in used.values()),
    }
    print_table(list(figures), [list(figures.values())])


if __name__ == "__main__":
    main()
