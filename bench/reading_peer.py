"""The peers for `inspect`: read the file, count the labels and count the distinct texts."""

from functools import partial
from pathlib import Path

from speed_side import Job, Work


def with_polars(job: Job) -> Work:
    import polars

    def work() -> object:
        path = job.data[0]
        frame = polars.read_csv(path) if path.endswith(".csv") else polars.read_ndjson(path)
        return frame["label"].value_counts(), frame["text"].n_unique()

    return work


def with_pandas(job: Job) -> Work:
    """With the quickest engine for each format."""
    import pandas

    read = {
        ".csv": partial(pandas.read_csv, engine="pyarrow"),
        ".jsonl": partial(pandas.read_json, lines=True, engine="pyarrow"),
        ".xlsx": partial(pandas.read_excel, engine="calamine"),
    }[Path(job.data[0]).suffix]

    def work() -> object:
        frame = read(job.data[0])
        return frame["label"].value_counts(), frame["text"].nunique()

    return work
