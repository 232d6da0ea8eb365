"""A notebook in a real Jupyter kernel."""

import signal
from pathlib import Path

from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

CELLS = {
    "setup": "import emotopic, pandas; events = pandas.read_csv('events.csv')",
    "audit": "emotopic.audit(events, topic='place', methods='baseline', held_out=0, **options)",
    "endless": "emotopic.train(events, epochs=1000, batch_size=1, **options)",
    "after": "len(emotopic._workers._idle)",
}


def test_a_kernel_shows_the_report_and_can_be_interrupted(events, tiny, tmp_path, monkeypatch):
    events.to_csv(tmp_path / "events.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).resolve().parents[2] / "python"))
    for name in "IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR":
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    cells = {name: new_code_cell(code) for name, code in CELLS.items()}
    options = {**tiny, "text": "body", "label": "mood", "quiet": False}
    cells["setup"].source += f"; options = {options!r}"

    class Impatient(NotebookClient):
        interrupted = False

        def output(self, outs, msg, display_id, cell_index):
            if "Training |" in msg["content"].get("text", "") and not self.interrupted:
                self.interrupted = True
                self.km.provisioner.process.send_signal(signal.SIGINT)
            return super().output(outs, msg, display_id, cell_index)

    notebook = new_notebook(cells=list(cells.values()))
    Impatient(notebook, allow_errors=True, timeout=120, startup_timeout=120).execute()
    last = {name: cell.outputs[-1] for name, cell in cells.items() if cell.outputs}
    assert "Topic bias in DataFrame" in last["audit"].data["text/html"]
    assert last["endless"].ename == "KeyboardInterrupt"
    assert last["after"].data["text/plain"] == "1"  # the job has stopped
