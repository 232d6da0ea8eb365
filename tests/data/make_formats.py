"""Saves part of the sample corpus (model-written and model-labelled) with real spreadsheet writers.

Usage: python tests/data/make_formats.py

It needs pandas, openpyxl, xlsxwriter and LibreOffice (Debian: libreoffice-calc). The files are
committed, in formats/, so that the tests need none of these.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas
import xlsxwriter

HERE = Path(__file__).resolve().parent
FOLDER = HERE / "formats"
AWKWARD = [
    "=cmd()",
    "None",
    "42",
    'A "b" & <c>,\nd',
    "Ich fühlte 😀 喜び",
    "  padded ",
    "#N/A",
    '"Stop; now|then',
]
NO_FORMULAS = {"strings_to_formulas": False}

# A CSV filter's options: the codes of the separator and of the quote, and the character set.
LIBREOFFICE = {
    "libreoffice.xlsx": "xlsx",
    "libreoffice.ods": "ods",
    "libreoffice-semicolons.csv": "csv:Text - txt - csv (StarCalc):59,34,UTF8",
    "libreoffice-utf-16.txt": "txt:Text - txt - csv (StarCalc):9,34,65535",
}


def corpus():
    frame = pandas.read_csv(HERE.parents[1] / "examples/events.csv")
    frame = frame[frame["setting"].isin(["sport", "travel", "bereavement"])][::2]
    frame = frame[["text", "emotion", "effort", "setting"]].reset_index(drop=True)
    frame.loc[: len(AWKWARD) - 1, "text"] = AWKWARD
    frame["rating"] = [(row % 41 + 10) / 10 for row in frame.index]
    return frame


def write_by_rows(frame, path):
    """In its constant_memory mode, xlsxwriter writes inline strings."""
    with xlsxwriter.Workbook(path, {"constant_memory": True, **NO_FORMULAS}) as book:
        book.add_worksheet("Cover").write_column("A1", ["Events", "See the next sheet"])
        sheet = book.add_worksheet("Data")
        sheet.write("A1", "A title above the table")
        for row, values in enumerate([frame.columns, *frame.to_numpy()], start=2):
            sheet.write_row(row, 0, list(values))


def save_with_libreoffice(source):
    with tempfile.TemporaryDirectory() as scratch:
        start = ["soffice", "--headless", f"-env:UserInstallation=file://{scratch}/profile"]
        for name, form in LIBREOFFICE.items():
            subprocess.run([*start, "--convert-to", form, "--outdir", scratch, source], check=True)
            shutil.move(Path(scratch, source.stem + Path(name).suffix), FOLDER / name)


def main():
    frame = corpus()
    FOLDER.mkdir(exist_ok=True)
    frame.to_csv(FOLDER / "clean.csv", index=False)
    frame.to_excel(FOLDER / "openpyxl.xlsx", engine="openpyxl", index=False)
    shared = FOLDER / "xlsxwriter.xlsx"
    frame.to_excel(shared, engine="xlsxwriter", engine_kwargs={"options": NO_FORMULAS}, index=False)
    write_by_rows(frame, FOLDER / "xlsxwriter-inline.xlsx")
    save_with_libreoffice(shared)


if __name__ == "__main__":
    main()
