"""Every command that ends by itself, on a small study and a large one, from start to exit.

python -m benchmarks.deployment.commands
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.deployment.million import measured
from benchmarks.deployment.program import Program
from benchmarks.deployment.study import write_texts
from benchmarks.harness import print_table

SIZES = (2_000, 100_000)


def write_answers(path, count):
    said = np.random.default_rng(0).integers([count // 5, 200, 4], size=(count, 3))
    np.savetxt(path, said, "%d", ",", header="task,worker,label", comments="")


def timings(folder, items):
    files, program = write_texts(folder, items), Program(folder)
    write_answers(folder / "answers.csv", items)
    program.run("list")
    for command in [
        ("--help",),
        ("import", "texts", *files),
        ("simulate", "texts", "--truth", files[0], "--second-opinion=none", "--out=a"),
        ("list",),
        ("login-link",),
        ("export", 1, "--out=b"),
        ("screen", 1, *files, "--out=screened.csv"),
        ("repair-list", 1, "--out=repairs.csv"),
        ("compare", 1, "--predictions", files[0], "--out=c"),
        ("consensus", "answers.csv", "--out=settled.csv"),
        ("backup", "study.zip"),
    ]:
        yield measured(program, *command)
    yield measured(Program(folder / "restored"), "restore", folder / "study.zip")


def main():
    columns = []
    for items in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(list(timings(Path(folder), items)))
    print_table(
        ["Command", *(f"{items:,} items, s" for items in SIZES), "Peak memory, GB"],
        [
            (f"`{name}`", small, *large)
            for (name, small, _), (_, *large) in zip(*columns, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
