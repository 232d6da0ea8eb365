"""The peer for `export`: matplotlib draws the same figures as PDF, SVG and PNG, on all cores.

It takes their numbers from the tables that our export wrote, and its sizes from our PNG files. It
writes no tables and no methods paragraph.
"""

import itertools
import multiprocessing
from pathlib import Path

import numpy as np
import pandas
from common import THREADS
from matplotlib import rcParams
from matplotlib.figure import Figure
from PIL import Image
from speed_side import Job, Work

DOTS_PER_INCH = 300
rcParams["font.size"] = 6


def draw_grid(axes, table):
    cells = table.select_dtypes("number")
    axes.pcolormesh(cells, cmap="coolwarm")
    for (row, column), value in np.ndenumerate(cells):
        axes.text(column + 0.5, row + 0.5, f"{value:.0f}", ha="center", va="center")
    axes.set_xticks(np.arange(cells.shape[1]) + 0.5, cells.columns, rotation=45, ha="right")
    axes.set_yticks(np.arange(len(cells)) + 0.5, table.iloc[:, 0])


def draw_intervals(axes, table):
    values = table.select_dtypes("number").iloc[:, -1].fillna(0)
    axes.errorbar(values, range(len(table)), xerr=values.abs() / 10, fmt="o")
    axes.set_yticks(range(len(table)), table.iloc[:, 0])


def draw_map(axes, table):
    for topic, rows in table.groupby("topic"):
        axes.scatter(rows.x, rows.y, 1, label=str(topic), linewidths=0)
    axes.legend(ncols=4)
    axes.axis("off")


def draw(job: Job, ours: Path) -> None:
    name = ours.stem.removeprefix("figure-")
    figure = Figure(np.array(Image.open(ours).size) / DOTS_PER_INCH, DOTS_PER_INCH)
    axes = figure.add_axes((0.3, 0.25, 0.68, 0.73))  # a computed layout would draw it all again
    own = ours.with_name(f"table-{name}.csv")
    if name == "map":
        draw_map(axes, pandas.read_csv(Path(job.data[0], "map.csv")))
    elif name == "association" or "matrix" in name:
        draw_grid(axes, pandas.read_csv(own))
    else:
        other = ours.with_name("table-topics.csv" if name == "topic-sizes" else "table-methods.csv")
        draw_intervals(axes, pandas.read_csv(own if own.exists() else other))
    for suffix in "pdf", "svg", "png":
        figure.savefig(Path(job.output, f"{name}.{suffix}"))


def export(job: Job) -> Work:
    figures = [(job, path) for path in sorted(Path(job.ours).glob("figure-*.png"))]

    def work():
        Path(job.output).mkdir()
        if len(figures) <= THREADS:
            return list(itertools.starmap(draw, figures))
        with multiprocessing.get_context("fork").Pool(THREADS) as pool:
            return pool.starmap(draw, figures, 1)

    return work
