"""RoBERTa-base in fp32 against PyTorch: logits, every gradient, and the losses of 20 steps."""

import csv
import runpy
import subprocess
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

ROOT = Path(__file__).resolve().parents[2]
ENCODER = "FacebookAI/roberta-base"


def test_roberta_base_trains_as_in_pytorch(build, tmp_path):
    recorder = runpy.run_path(str(ROOT / "tests/train/record.py"))
    with (ROOT / "examples/events.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[::7][:60]
    emotions = sorted({row["emotion"] for row in rows})
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_pretrained(
        ENCODER, num_labels=len(emotions), **recorder["NO_DROPOUT"]["roberta"]
    )
    texts = AutoTokenizer.from_pretrained(ENCODER)([row["text"] for row in rows])["input_ids"]
    labels = torch.eye(len(emotions))[[emotions.index(row["emotion"]) for row in rows]]
    recording = tmp_path / "roberta-base.bin"
    recorder["record"](recording, model, texts, labels, recorder["SINGLE"], 2e-5, topic_count=5)
    done = subprocess.run(
        [build / "tests/train_pytorch", recording], capture_output=True, text=True, check=False
    )
    recording.unlink()
    print(done.stdout)
    assert done.returncode == 0, done.stdout + done.stderr
