"""docs/python.md's examples with the default encoder, and the report as a notebook shows it."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def examples(build, tmp_path_factory):
    """The variables that the examples leave."""
    folder, variables = tmp_path_factory.mktemp("examples"), {}
    (folder / "examples").symlink_to(ROOT / "examples")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EMOTOPIC_LIBRARY", str(build / "libemotopic.so"))
        patch.syspath_prepend(ROOT / "python")
        patch.chdir(folder)
        for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S):
            exec(code, variables)
    return variables


def test_the_examples_give_what_they_say(examples):
    assert examples["result"].findings.loc["association", "verdict"] == "found"
    assert examples["model"].predict(["I passed the exam", None]).tolist() == ["joy", None]
    assert len(examples["topics"].topics_) == 8
    assert examples["emotopic"].embed(examples["events"], text="text").shape == (724, 384)


def test_the_report_runs_and_its_links_work_within_a_notebooks_page(examples, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<!doctype html><meta charset=utf-8>{examples['result']._repr_html_()}")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        faults = []
        page.on("pageerror", faults.append)
        page.goto(notebook.as_uri())
        report = page.frame_locator("iframe")
        report.locator("nav a[href='#reliance']").click()
        assert report.locator("#reliance:target").count() == 1
        assert "sport" in report.locator("#topics").inner_text()
    assert not faults
