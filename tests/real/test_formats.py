"""One corpus, saved in every format by real writers, gives the same results in every command."""

import csv
import json
import shutil
from functools import cache
from pathlib import Path

import openpyxl
import pandas
import pytest

DATA = Path(__file__).resolve().parents[1] / "data"
ENCODER = ["--encoder", DATA / "tiny-encoder", "--no-cache"]
LINEAR = ["--classifier=linear", "--epochs=2"]
LABEL = "--label=emotion"


def write_untidily(frame, path):
    """A byte-order mark, a title, CRLF, blank rows, stray spaces, capitals and decimal commas."""
    frame = frame.copy()
    frame.loc[::5, "emotion"] = " " + frame["emotion"].str.title() + " "
    table = frame.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n\r\n")
    path.write_bytes(("Events, as told\r\n" + table).encode("utf-8-sig"))


def write_with_json_module(frame, path):
    """It writes a missing value as NaN."""
    rows = frame.assign(remark=float("nan")).to_dict("records")
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


WRITERS = {
    "quoted.csv": lambda frame, path: frame.to_csv(path, quoting=csv.QUOTE_ALL),
    "untidy.csv": write_untidily,
    "pipes.txt": lambda frame, path: frame.to_csv(path, sep="|", index=False),
    "a.tsv.gz": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "a.json": lambda frame, path: frame.to_json(path, orient="records"),
    "indented.json.gz": lambda frame, path: frame.to_json(path, orient="records", indent=2),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "python.jsonl": write_with_json_module,
}
COMMITTED = sorted(path.name for path in (DATA / "formats").iterdir() if path.suffix != ".ods")

# DATA stands for the file, and OUT for a new name.
COMMANDS = {
    "audit": ["DATA", LABEL, "--topic=setting", "--methods=baseline,mask", *ENCODER, "-o", "OUT"],
    "inspect": ["DATA", LABEL, "--appraisal=rating,effort"],
    "embed": ["DATA", *ENCODER, "-o", "OUT.npy"],
    "topics": ["DATA", "--topic-model=lda", "--topics=3", "-o", "OUT"],
    "train": ["DATA", LABEL, *LINEAR, "-o", "OUT"],
    "predict": ["model", "DATA"],
    "evaluate": ["model", "DATA"],
    "crossval": ["DATA", LABEL, *LINEAR, "--folds=2", "--repeats=1"],
    "transfer": ["DATA", "other.csv", LABEL, *LINEAR, "--repeats=1", "-o", "OUT"],
    "agreement": ["DATA", "clean.csv", LABEL],
    "split": ["DATA", LABEL, "--topic=setting", "--output-format=csv", "-o", "OUT"],
    "rebalance": ["DATA", LABEL, "--topic=setting", "-o", "OUT.csv"],
}
UNLIKE_FORMS = ["libreoffice.xlsx", "libreoffice-utf-16.txt", "untidy.csv", "indented.json.gz"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory, run):
    folder = tmp_path_factory.mktemp("formats")
    shutil.copytree(DATA / "formats", folder, dirs_exist_ok=True)
    frame = pandas.read_csv(folder / "clean.csv", keep_default_na=False)
    for name, write in WRITERS.items():
        write(frame, folder / name)
    frame.assign(text=frame["text"] + " Again.").to_csv(folder / "other.csv", index=False)
    run("train", "clean.csv", LABEL, *LINEAR, "-o", "model", cwd=folder)
    return folder


def numbers_in(value):
    """All of a result's figures but its timings. Its words name the files, which differ."""
    if isinstance(value, dict):
        return [numbers_in(part) for key, part in value.items() if "second" not in key]
    if isinstance(value, list):
        return [numbers_in(part) for part in value]
    return None if isinstance(value, str) else value


@pytest.fixture(scope="module")
def outcome(run, saved):
    @cache
    def call(command, name, piped=False):
        output = f"{command}-{name}-{piped}"
        places = {"DATA": "-" if piped else name, "OUT": output}
        places |= {f"OUT{suffix}": output + suffix for suffix in [".npy", ".csv"]}
        words = [places.get(word, word) for word in COMMANDS[command]]
        words += ["--encoding=utf-16"] if "utf-16" in name else []
        with (saved / name).open("rb") as file:
            printed = run(command, *words, "--json", "--threads=1", stdin=file, cwd=saved).stdout
        if command == "embed":
            return (saved / places["OUT.npy"]).read_bytes()
        return printed if command == "predict" else json.loads(printed)

    return call


@pytest.mark.parametrize("name", [*COMMITTED, *WRITERS])
def test_every_format_reads_alike(outcome, name):
    """The embeddings tell whether the texts are the same."""
    assert outcome("inspect", "clean.csv")["dropped"] == 0
    for command in ["inspect", "embed"]:
        expected = outcome(command, "clean.csv")
        assert outcome(command, name) == outcome(command, name, piped=True) == expected


@pytest.mark.parametrize("name", [*COMMITTED, *WRITERS])
def test_every_format_gives_the_same_findings(outcome, name):
    expected, found = outcome("audit", "clean.csv"), outcome("audit", name)
    assert expected["methods"]["baseline"]["gap"]["value"] is not None
    assert numbers_in(found) == numbers_in(expected)
    for part in ["topics", "association", "recommended"]:
        assert found[part] == expected[part]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_every_kind_of_file(outcome, command):
    def figures(name, piped=False):
        result = outcome(command, name, piped)
        return numbers_in(result) if isinstance(result, dict) else result

    # These two read all their files in one encoding.
    several = command in {"transfer", "agreement"}
    for name in [name for name in UNLIKE_FORMS if not (several and "utf-16" in name)]:
        assert figures(name) == figures("clean.csv"), name
    assert figures("a.tsv.gz", piped=True) == figures("clean.csv")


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
    run("train", "clean.csv", *LINEAR, "--scheme=scheme.json", "-o", "two", cwd=saved)
    assert set(emotopic("evaluate", "two", "a.json", cwd=saved)["labels"]) == {"good", "bad"}


@pytest.mark.parametrize("version", [114, 118])
def test_stata_files_are_named(run, tmp_path, version):
    pandas.DataFrame({"text": ["I won"]}).to_stata(tmp_path / "a.dta", version=version)
    assert "a Stata file" in run("inspect", tmp_path / "a.dta", status=2).stderr
