import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.deployment.faults import STORED
from benchmarks.deployment.site import open_site
from benchmarks.deployment.study import write_texts
from benchmarks.deployment.visitor import Log, Visitor

IMPORTED = 250_000


def test_ten_people_keep_answering_during_a_large_import_on_sqlite(tmp_path):
    files, log = write_texts(tmp_path, IMPORTED, dimensions=8), Log()
    with open_site("sqlite", budget=2_000, items=2_000) as site, ThreadPoolExecutor(10) as threads:
        people = [Visitor(site.study.link, log, time.monotonic() + 600) for _ in range(10)]
        assert all(person.enter() for person in people)
        importing, sizes = site.program.start("import", "large", *files), set()
        while importing.poll() is None:
            list(threads.map(lambda person: person.work(lambda: 0.2, most=1), people))
            sizes.update(
                site.program.rows("SELECT count(*) FROM datasets_item WHERE dataset_id = 2")[0]
            )
        stored = Counter(site.program.rows(STORED))
    assert importing.returncode == 0
    assert any(0 < size < IMPORTED for size in sizes), "Nobody answered while rows were written."
    assert log.errors == []
    assert stored == Counter(log.acknowledged)
