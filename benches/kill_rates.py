#!/usr/bin/env python3
"""Prints, as a Markdown table, how many mutants of C functions each criterion's suites kill at the outputs."""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

CONTROL = Path(__file__).parent.parent / "tests" / "data" / "control.c"
SUITES = [
    "decision",
    "masking",
    "unique-cause",
    "boundary",
    "masking-boundary",
    "masking,masking-boundary",
    "observable",
]
COLUMNS = {
    "off-by-one": ["off-by-one"],
    "relational": ["relational"],
    "other operators": ["logical", "arithmetic", "negation"],
    "constant": ["constant"],
    "variable": ["variable"],
}


class Outcome:
    """What one suite does. A mutant is named by its function and its position, which no criterion changes."""

    def __init__(self, report: dict[str, Any]) -> None:
        functions = report["programs"]
        self.tests = sum(not test["marked"] for function in functions for test in function["tests"])
        self.mutants = {
            (function["file"], function["span"]["start"][0], function["name"], position): mutant
            for function in functions
            for position, mutant in enumerate(function["mutants"])
        }

    def having(self, field: str, value: object) -> set[tuple[Any, ...]]:
        return {name for name, mutant in self.mutants.items() if mutant.get(field) == value}


def mutate(mcdc: str, criteria: str, seed: int, inputs: list[str]) -> Outcome:
    classes = ",".join(name for names in COLUMNS.values() for name in names)
    command = [mcdc, "mutate", "--criterion", criteria, "--class", classes, "--seed", str(seed), "--format", "json"]
    run = subprocess.run(command + inputs, check=False, capture_output=True, text=True)
    # Status 3 says that some mutant is unknown.
    if run.returncode not in (0, 3):
        sys.exit(run.stderr)
    return Outcome(json.loads(run.stdout))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other arguments, such as `-f my.c`, go to `mcdc mutate`."
    )
    parser.add_argument("--mcdc", default="target/release/mcdc", help="the command to run")
    parser.add_argument("--seeds", type=int, default=5, help="how many suites each row is the mean of")
    arguments, inputs = parser.parse_known_args()
    inputs = inputs or ["-f", str(CONTROL)]
    rows = {suite: [mutate(arguments.mcdc, suite, seed, inputs) for seed in range(arguments.seeds)] for suite in SUITES}

    outcomes = [outcome for row in rows.values() for outcome in row]
    mutants = outcomes[0].mutants
    killable = set().union(*(it.having("status", "killed") | it.having("confirmed", True) for it in outcomes))
    equivalent = set().union(*(it.having("status", "equivalent") for it in outcomes))
    if killable & equivalent:
        sys.exit(f"these mutants are both killed and proved equivalent: {sorted(killable & equivalent)}")
    groups = {title: {it for it in killable if mutants[it]["class"] in names} for title, names in COLUMNS.items()}
    groups["all"] = killable

    print(f"| Suite | tests | {' | '.join(groups)} |")
    print("|---|--:|" + "--:|" * len(groups))
    for suite, row in rows.items():
        kills = [outcome.having("status", "killed") for outcome in row]
        shares = [
            f"{100 * sum(len(it & group) for it in kills) / (len(row) * len(group)):.0f}%" if group else "-"
            for group in groups.values()
        ]
        print(f"| `{suite}` | {sum(it.tests for it in row) / len(row):.0f} | {' | '.join(shares)} |")
    print(f"| killable mutants | | {' | '.join(str(len(group)) for group in groups.values())} |")

    neither = len(mutants) - len(killable) - len(equivalent)
    print(f"\n{len(mutants)} mutants: {len(killable)} killable, {len(equivalent)} equivalent, {neither} neither.")
    symptoms = Counter(it.mutants[name]["symptom"] for it in outcomes for name in it.having("status", "killed"))
    print(
        "Kills: " + ", ".join(f"{100 * n / symptoms.total():.1f}% {name}" for name, n in symptoms.most_common()) + "."
    )


if __name__ == "__main__":
    main()
