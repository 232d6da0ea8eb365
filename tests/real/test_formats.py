"""One corpus, saved in every format by real writers, reads the same."""

import gzip
import json
from functools import cache
from pathlib import Path

import openpyxl
import pandas
import pytest
import xlsxwriter

ROOT = Path(__file__).resolve().parents[2]
ENCODER = ["--encoder", ROOT / "tests/data/tiny-encoder", "--no-cache", "--threads=1"]
AWKWARD = ["=cmd()", "None", "42", 'A "b" & <c>,\nd', "Ich fühlte 😀 喜び", "  padded ", "#N/A"]


def write_by_rows(frame, path):
    """xlsxwriter's constant_memory mode writes inline strings."""
    with xlsxwriter.Workbook(path, {"constant_memory": True, "strings_to_formulas": False}) as book:
        book.add_worksheet("Cover").write_column("A1", ["Events", "See the next sheet"])
        sheet = book.add_worksheet("Data")
        sheet.write("A1", "A title above the table")
        for row, values in enumerate([frame.columns, *frame.to_numpy()], start=2):
            sheet.write_row(row, 0, list(values))


def write_shared(frame, path):
    options = {"options": {"strings_to_formulas": False}}
    frame.to_excel(path, engine="xlsxwriter", engine_kwargs=options)


WRITERS = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "a.tsv.gz": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "a.json": lambda frame, path: frame.to_json(path, orient="records"),
    "indented.json.gz": lambda frame, path: frame.to_json(path, orient="records", indent=2),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "openpyxl.xlsx": lambda frame, path: frame.to_excel(path, engine="openpyxl", index=False),
    "shared.xlsx": write_shared,
    "inline.xlsx": write_by_rows,
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    frame = pandas.read_csv(ROOT / "examples/events.csv")[::8].reset_index(drop=True)
    frame.loc[: len(AWKWARD) - 1, "text"] = AWKWARD
    frame["rating"] = [(row % 41 + 10) / 10 for row in frame.index]
    for name, write in WRITERS.items():
        write(frame, folder / name)
    return folder


@pytest.fixture(scope="module")
def findings(emotopic, saved):
    """What inspect shows, and the embeddings, which tell whether the texts are the same."""

    @cache
    def call(name, piped):
        results = []
        for words in (["inspect", "--appraisal=rating,effort"], ["embed", "-o", "e.npy", *ENCODER]):
            with (saved / name).open("rb") as file:
                results.append(emotopic(*words, "-" if piped else name, stdin=file, cwd=saved))
        return results[0], (saved / "e.npy").read_bytes()

    return call


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_reads_alike(findings, name):
    expected = findings("a.csv", piped=False)
    assert expected[0]["dropped"] == 0
    assert findings(name, piped=False) == findings(name, piped=True) == expected


def test_a_model_takes_every_format(run, saved):
    run("train", "shared.xlsx", "--classifier=linear", "-o", "model", cwd=saved)
    answers = {run("predict", "model", name, cwd=saved).stdout for name in WRITERS}
    assert len(answers) == 1
    packed = gzip.compress((saved / "a.csv").read_bytes()).decode("latin-1")
    piped = run("predict", "model", "-", input=packed, encoding="latin-1", cwd=saved)
    assert answers == {piped.stdout}


def test_a_sheet_is_chosen(emotopic, tmp_path):
    book = openpyxl.Workbook()
    for name in ["first", "second"]:
        sheet = book.create_sheet(name)
        for row in [("text", "label"), ("I won", name), ("I lost", True)]:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert emotopic("inspect", tmp_path / "a.xlsx")["labels"] == {"first": 1, "TRUE": 1}
    assert "second" in emotopic("inspect", tmp_path / "a.xlsx", "--sheet=second")["labels"]


def test_a_model_keeps_its_scheme(run, emotopic, saved):
    (saved / "scheme.json").write_text(json.dumps({"good": ["joy"], "bad": ["*"]}))
    run("train", "a.csv", "--classifier=linear", "--scheme=scheme.json", "-o", "two", cwd=saved)
    assert set(emotopic("evaluate", "two", "a.json", cwd=saved)["labels"]) == {"good", "bad"}


@pytest.mark.parametrize("version", [114, 118])
def test_stata_files_are_named(run, tmp_path, version):
    pandas.DataFrame({"text": ["I won"]}).to_stata(tmp_path / "a.dta", version=version)
    assert "a Stata file" in run("inspect", tmp_path / "a.dta", status=2).stderr
