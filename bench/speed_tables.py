"""The tables of speed.py, in Markdown. A ratio is the quickest peer's time over ours."""

from typing import Any

from speed_cases import CASES

WAYS = ("command", "C", "Python")

Sides = dict[str, dict[str, float]]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def times(sides: Sides, names: tuple[str, ...]) -> list[str]:
    return [figure(sides[name]["seconds"]) if name in sides else "" for name in names]


def quickest(name: str, sides: Sides, clock: str) -> str:
    return min(CASES[name].peers, key=lambda peer: sides[peer][clock])


def memory(sides: Sides, peer: str) -> str:
    named = (*WAYS, peer)
    return " / ".join(f"{sides[name]['peak_mb']:,.0f}" if name in sides else "-" for name in named)


def large_row(name: str, sides: Sides) -> list[str]:
    peer = quickest(name, sides, "seconds")
    ours, theirs = sides.get("command", sides.get("C", {}))["seconds"], sides[peer]["seconds"]
    ranked = sorted(CASES[name].peers, key=lambda peer: sides[peer]["seconds"])
    listed = "; ".join(f"{each}: {figure(sides[each]['seconds'])}" for each in ranked)
    return [name, *times(sides, WAYS), listed, f"{theirs / ours:.2f}", memory(sides, peer)]


def small_row(name: str, sides: Sides) -> list[str]:
    cold_peer, warm_peer = quickest(name, sides, "whole"), quickest(name, sides, "seconds")
    cold = sides["command"]["seconds"] if "command" in sides else sides["C"]["whole"]
    warm = sides.get("Python", sides["C"])["seconds"]
    their_cold, their_warm = sides[cold_peer]["whole"], sides[warm_peer]["seconds"]
    return [
        name,
        *(figure(cold), f"{cold_peer}: {figure(their_cold)}", figure(their_cold / cold)),
        *times(sides, WAYS[1:]),
        *(f"{warm_peer}: {figure(their_warm)}", f"{their_warm / warm:.2f}"),
        memory(sides, warm_peer),
    ]


MEMORY = "peak MB: command / C / Python / peer"
TABLES = {
    "large": (large_row, (*WAYS, "peer", "ratio", MEMORY)),
    "small": (
        small_row,
        ("command", "cold peer", "ratio", *WAYS[1:], "warm peer", "ratio", MEMORY),
    ),
}


def print_tables(features: dict[str, Any]) -> None:
    for size, (row_of, columns) in TABLES.items():
        rows = [[f"{size} input, seconds", *columns], ["---"] * (len(columns) + 1)]
        for name, figures in features.items():
            if getattr(CASES[name], size):
                rows.append(row_of(name, {side: sizes[size] for side, sizes in figures.items()}))
        print(*(f"| {' | '.join(row)} |" for row in rows), "", sep="\n")
