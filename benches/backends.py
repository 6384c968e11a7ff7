#!/usr/bin/env -S python3 -B
"""Times `mcdc analyze` under each back end, to both sides of each threshold of `auto`. It prints a Markdown table."""

import argparse
import json
import resource
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

from command import DATA, analyze, tree, write

BACKENDS = ("auto", "bdd", "sat")


def tangle(rng: Random, conditions: int, variables: int, operator: str = "&&") -> str:
    """A random tree whose conditions repeat, so that no order keeps each subformula together."""
    if conditions == 1:
        return f"{rng.choice(['', '!'])}b{rng.randrange(variables)}"
    left, other = rng.randint(1, conditions - 1), "||" if operator == "&&" else "&&"
    return f"({tangle(rng, left, variables, other)} {operator} {tangle(rng, conditions - left, variables, other)})"


def clauses(rng: Random, variables: int) -> str:
    """A random 3-CNF, whose BDD grows exponentially."""

    def clause() -> str:
        return " || ".join(f"{rng.choice(['', '!'])}b{at}" for at in rng.sample(range(variables), 3))

    return " && ".join(f"({clause()})" for _ in range(variables))


def cases(folder: Path) -> Iterator[tuple[str, Path, str]]:
    """Each case's name, file and criterion."""
    rng = Random(0)
    yield "c_shapes.mcdc", DATA / "c_shapes.mcdc", "masking"
    yield "tcas2.mcdc", DATA / "tcas2.mcdc", "unique-cause"
    made = [
        (f"{count} trees of {size}", [tree(range(size))] * count, "masking")
        for size, count in ((12, 500), (14, 500), (16, 500), (100, 20), (1000, 2))
    ]
    made += [("20 chains of 100", [" && ".join(f"b{at}" for at in range(100))] * 20, "unique-cause")]
    made += [
        (f"20 tangles of {size}", [tangle(rng, size, size // 2) for _ in range(20)], "masking") for size in (40, 80)
    ]
    made += [
        (f"5 random 3-CNFs on {size} variables", [clauses(rng, size) for _ in range(5)], "condition")
        for size in (20, 40)
    ]
    for name, decisions, criterion in made:
        yield name, write(folder / "case.mcdc", [], decisions), criterion


def run(command: list[str]) -> tuple[float, dict[str, int]]:
    """The processor time in seconds, and the report's totals."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    report = subprocess.run(command, capture_output=True, check=False).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, json.loads(report)["totals"]


def cell(command: list[str]) -> str:
    seconds, totals = run(command)
    if seconds < 1:
        seconds = min(seconds, *(run(command)[0] for _ in range(4)))
    lacks = {"unknown": totals["unknown"], "not proved": totals["decisions"] - totals["proved_smallest"]}
    return ", ".join([f"{seconds * 1e3:,.0f} ms", *(f"{count} {what}" for what, count in lacks.items() if count)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mcdc", help="a release build of the command")
    mcdc = parser.parse_args().mcdc
    print(f"| Decisions | Criterion | {' | '.join(f'`{it}`' for it in BACKENDS)} |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, file, criterion in cases(Path(folder)):
            cells = [cell([*analyze(mcdc, file, criterion=criterion), "--backend", it]) for it in BACKENDS]
            print(f"| {name} | `{criterion}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
