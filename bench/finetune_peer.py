"""PyTorch's side of finetune.py: bf16 autocast where the processor has it, fused AdamW with the
clipping folded in, and the rows sorted by length, which leaves the least padding."""

import csv
import json
import sys
import time

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging


def read_batches(path, encoder, batch_size, max_length):
    with open(path, encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    ids = tokenizer([text for text, _ in rows], truncation=True, max_length=max_length).input_ids
    labels = [cell.split(",") for _, cell in rows]
    names = sorted({name for row in labels for name in row})
    targets = torch.tensor([[float(name in row) for name in names] for row in labels])
    if all(len(row) == 1 for row in labels):
        targets = targets.argmax(1)
    order = torch.tensor([len(text) for text in ids]).argsort(descending=True)
    batches = [
        {
            **tokenizer.pad({"input_ids": [ids[row] for row in part]}, return_tensors="pt"),
            "labels": targets[part],
        }
        for part in order.split(batch_size)
    ]
    return batches, len(names), sum(map(len, ids))


def main(path, encoder, batch_size, max_length, setup):
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    batches, labels, tokens = read_batches(path, encoder, int(batch_size), int(max_length))
    model = AutoModelForSequenceClassification.from_pretrained(encoder, num_labels=labels).train()
    if setup == "compiled":
        for layer in model.base_model.encoder.layer:
            layer.compile(dynamic=True)
    optimizer = torch.optim.AdamW(model.parameters(), 2e-5, fused=True)
    bf16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()

    def epoch():
        start = time.perf_counter()
        for batch in batches:
            with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
                loss = model(**batch).loss
            loss.backward()
            norm = torch.nn.utils.get_total_norm([p.grad for p in model.parameters()], foreach=True)
            vars(optimizer)["grad_scale"] = norm.clamp(min=1)
            optimizer.step()
            optimizer.zero_grad()
        return time.perf_counter() - start

    epoch()
    print(
        json.dumps({"precision": "bf16" if bf16 else "fp32", "tokens_per_second": tokens / epoch()})
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
