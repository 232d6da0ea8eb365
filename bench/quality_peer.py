"""PyTorch's side of the quality comparison: the default recipe of `emotopic train`.

python bench/quality_peer.py TRAIN.tsv VALIDATION.tsv TEST.tsv SEED

The files have the columns `text` and `label`. Prints one JSON object. Batches are grouped by
length within shuffled windows, as the Hugging Face trainer's `group_by_length` does.
"""

import json
import random
import sys
from pathlib import Path

import torch
from common import ROBERTA, read_records
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
)

EPOCHS, BATCH, WINDOW = 3, 16, 800

Example = tuple[list[int], int]


def batches(examples: list[Example]) -> list[list[Example]]:
    result = []
    for start in range(0, len(examples), WINDOW):
        window = sorted(examples[start : start + WINDOW], key=lambda example: len(example[0]))
        result += [window[i : i + BATCH] for i in range(0, len(window), BATCH)]
    return result


def main() -> None:
    seed = int(sys.argv[4])
    random.seed(seed)
    torch.manual_seed(seed)
    tables = [read_records(Path(path)) for path in sys.argv[1:4]]
    labels = sorted({row["label"] for row in tables[0]})
    tokenizer = AutoTokenizer.from_pretrained(ROBERTA)
    train, validation, test = (
        [(tokenizer(row["text"])["input_ids"], labels.index(row["label"])) for row in table]
        for table in tables
    )
    model = AutoModelForSequenceClassification.from_pretrained(ROBERTA, num_labels=len(labels))
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": 0.01},
        {"params": [p for p in model.parameters() if p.ndim == 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, lr=2e-5, fused=True)
    steps = EPOCHS * len(batches(train))
    schedule = get_linear_schedule_with_warmup(optimiser, round(0.06 * steps), steps)

    def forward(batch: list[Example]) -> tuple[torch.Tensor, torch.Tensor]:
        inputs = tokenizer.pad({"input_ids": [ids for ids, _ in batch]}, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16):
            return model(**inputs).logits.float(), torch.tensor([label for _, label in batch])

    @torch.no_grad()
    def accuracy(examples: list[Example]) -> float:
        model.eval()
        answers = map(forward, batches(examples))
        return 100 * sum(int((x.argmax(1) == y).sum()) for x, y in answers) / len(examples)

    history = []
    for _ in range(EPOCHS):
        model.train()
        epoch = batches(random.sample(train, len(train)))
        for batch in random.sample(epoch, len(epoch)):
            torch.nn.functional.cross_entropy(*forward(batch)).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        history.append({"validation": accuracy(validation), "test": accuracy(test)})
        print(history[-1], file=sys.stderr, flush=True)
    best = max(history, key=lambda epoch: epoch["validation"])
    print(json.dumps({"seed": seed, "accuracy": best["test"], "epochs": history}))


if __name__ == "__main__":
    main()
