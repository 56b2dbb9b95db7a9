"""Import, Find and export with a million items: each command's time and peak memory.

python -m benchmarks.deployment.million [ITEMS] [DIMENSIONS]
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.deployment.program import Program
from benchmarks.deployment.study import write_texts
from benchmarks.harness import print_table


def measured(program, *arguments):
    start = time.perf_counter()
    _, status, usage = os.wait4(program.start(*arguments).pid, 0)
    assert status == 0, (program.folder / "log").read_text()
    return arguments[0], f"{time.perf_counter() - start:.1f}", f"{usage.ru_maxrss * 1024 / 1e9:.1f}"


def main(items=1_000_000, dimensions=384):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Elsewhere, since a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as other:
            files = other.submit(write_texts, folder, items, dimensions).result()
        program = Program(folder)
        rows = [
            measured(program, "import", "texts", *files),
            measured(
                program,
                "simulate",
                "texts",
                "--truth",
                files[0],
                "--second-opinion=none",
                "--out=a",
            ),
            measured(program, "export", 1, "--out=b"),
        ]
        with (folder / "b" / "items.csv").open() as exported:
            assert sum(1 for _ in exported) == items + 1
        print((folder / "log").read_text().splitlines()[-3])
    print_table(["Command", "Seconds", "Peak memory, GB"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
