"""Server CPU for one cycle of answering and getting the next question, beside Label Studio's.

python -m benchmarks.deployment.cycle sqlite
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from benchmarks.deployment.services import Postgres
from benchmarks.deployment.site import DATABASES, ITEMS, cpu_seconds, open_site
from benchmarks.deployment.visitor import Log, Visitor
from benchmarks.harness import print_table
from benchmarks.label_studio import label_studio

PEOPLE = 8
# Ours needs more for its total to stand clear of the clock's ticks.
OUR_CYCLES, THEIR_CYCLES = 90, 12
# Slow enough for the search to keep ahead, as it does with people.
PAUSE_SECONDS = 0.15
CONFIG = """<View><Text name="text" value="$text"/><Choices name="room" toName="text">
<Choice value="kitchen"/><Choice value="bedroom"/></Choices></View>"""
RESULT = [
    {"from_name": "room", "to_name": "text", "type": "choices", "value": {"choices": ["kitchen"]}}
]


def together(work, people):
    with ThreadPoolExecutor(len(people)) as threads:
        list(threads.map(work, people))


def ours(database):
    with open_site(database, budget=ITEMS) as site:
        log = Log()
        visitors = [Visitor(site.study.link, log, time.monotonic() + 300) for _ in range(PEOPLE)]
        together(
            lambda visitor: visitor.enter() and visitor.work(lambda: PAUSE_SECONDS, 3), visitors
        )
        before, warm = site.cpu(), len(log.acknowledged)
        together(lambda visitor: visitor.work(lambda: PAUSE_SECONDS, OUR_CYCLES), visitors)
        cycles = len(log.acknowledged) - warm
        assert not log.errors, log.errors
        return {part: (seconds - before[part]) / cycles for part, seconds in site.cpu().items()}


def theirs(database):
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if database == "postgresql" else None
        names = {"DJANGO_DB": "default", "POSTGRE_NAME": "postgres", "POSTGRE_USER": "blindspotter"}
        place = postgres and {"POSTGRE_HOST": "127.0.0.1", "POSTGRE_PORT": str(postgres.port)}
        server = stack.enter_context(label_studio(**(names | place if place else {})))
        owner = server.client()
        project = owner.post(
            "/api/projects/", json={"title": "Rooms", "label_config": CONFIG}
        ).json()["id"]
        tasks = [{"data": {"text": f"Listing {at} shows a kitchen"}} for at in range(ITEMS)]
        owner.post(f"/api/projects/{project}/import", json=tasks).raise_for_status()
        clients = [server.client(f"person-{at}@example.org") for at in range(PEOPLE)]

        def cycle(client):
            task = client.post(f"/api/dm/actions?id=next_task&project={project}", json={})
            address = (
                f"/api/tasks/{task.raise_for_status().json()['id']}/annotations?project={project}"
            )
            client.post(address, json={"result": RESULT, "lead_time": 1}).raise_for_status()

        def cpu():
            return cpu_seconds(server.pid), cpu_seconds(postgres.process.pid) if postgres else 0

        cycle(owner)
        before = cpu()
        # In turn, which is its cheapest: at once, it spends more and fails on SQLite's lock.
        for client in clients * THEIR_CYCLES:
            cycle(client)
        web, stored = (
            (now - then) / PEOPLE / THEIR_CYCLES for now, then in zip(cpu(), before, strict=True)
        )
        return {"web": web, "database": stored}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", choices=DATABASES)
    database = parser.parse_args().database
    mine, peer = ours(database), theirs(database)
    parts = ("web", "database", "search")
    spent = [[1000 * each[part] for part in parts if part in each] for each in (mine, peer)]
    cells = [" + ".join(f"{part:.1f}" for part in each) for each in spent]
    print_table(
        ["Database", "Ours, ms: web + database + search", "Label Studio", "Ratio"],
        [[database, *cells, f"{sum(spent[1]) / sum(spent[0]):.1f}×"]],
    )


if __name__ == "__main__":
    main()
