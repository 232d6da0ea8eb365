"""The tables of bench/calibration.py: how often each finding is `found`, and its coverage."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

Record = dict[str, Any]
FINDINGS = ("association", "excess_gap", "reliance")


def grouped(records: Iterable[Record], *names: str) -> dict[tuple[Any, ...], list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[tuple(record[name] for name in names)].append(record)
    return dict(sorted(groups.items()))


def measured(records: list[Record], name: str) -> list[Record]:
    return [record[name] for record in records if record[name]["value"] is not None]


def coverage(records: list[Record], name: str) -> list[bool]:
    """Whether each interval holds the mean of the runs with its case, corpus and size.

    A run pulls that mean toward itself, so its distance is widened by Bessel's correction.
    """
    covered = []
    for cell in grouped(records, "case", "corpus", "rows").values():
        findings = measured(cell, name)
        if len(findings) < 2:
            continue
        mean = statistics.fmean(finding["value"] for finding in findings)
        widening = math.sqrt(len(findings) / (len(findings) - 1))
        covered += [
            f["low"] <= f["value"] + widening * (mean - f["value"]) <= f["high"] for f in findings
        ]
    return covered


def mean_of(numbers: Iterable[float | None]) -> str:
    known = [number for number in numbers if number is not None]
    return f"{statistics.fmean(known):.1f}" if known else ""


def finding_cells(records: list[Record], name: str) -> list[object]:
    verdicts = Counter(record[name]["verdict"] for record in records)
    covered = coverage(records, name)
    return [
        mean_of(record[name]["value"] for record in records),
        verdicts["found"],
        verdicts["negligible"],
        f"{sum(covered)}/{len(covered)}" if covered else "",
    ]


def is_alarm(record: Record) -> bool:
    """In the cases B the association is real."""
    names = FINDINGS[record["case"].startswith("B") :]
    return any(record[name]["verdict"] == "found" for name in names)


def cells(records: list[Record]) -> list[object]:
    return [
        len(records),
        sum(map(is_alarm, records)),
        sum(record["reliance"]["verdict"] == "invalid" for record in records),
        *(cell for name in FINDINGS for cell in finding_cells(records, name)),
        mean_of(record["reliance"]["noise_to_explain"] for record in records),
    ]


def print_tables(records: list[Record]) -> None:
    line = "{:<31}{:>5}{:>7}{:>8}" + "{:>9}{:>6}{:>6}{:>9}" * len(FINDINGS) + "{:>7}"
    heads = ["runs", "alarms", "invalid", *["mean", "found", "negl.", "covered"] * 3, "noise"]
    for names in (("case", "corpus", "rows"), ("case", "rows"), ("case", "corpus"), ("case",)):
        print("\n" + " " * 56 + "".join(f"{name:<30}" for name in FINDINGS).rstrip())
        print(line.format(", ".join(names), *heads))
        for key, runs in grouped(records, *names).items():
            print(line.format(" ".join(map(str, key)), *cells(runs)))
