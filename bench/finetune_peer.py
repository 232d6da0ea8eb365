"""The peer for `train`: PyTorch with bf16 autocast where the processor has it, fused AdamW with the
clipping folded in, and the rows sorted by length, which leaves the least padding."""

import time

import torch
from speed_side import Job, Work
from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging

BATCH_SIZE = 16


def batches_of(rows, names, tokenizer):
    ids = tokenizer([text for text, _ in rows], truncation=True).input_ids
    targets = torch.tensor([names.index(label) for _, label in rows])
    order = torch.tensor([len(text) for text in ids]).argsort(descending=True)
    return [
        {
            **tokenizer.pad({"input_ids": [ids[row] for row in part]}, return_tensors="pt"),
            "labels": targets[part],
        }
        for part in order.split(BATCH_SIZE)
    ]


def epoch(model, batches):
    optimizer = torch.optim.AdamW(model.parameters(), 2e-5, fused=True)
    bf16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    for batch in batches:
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            loss = model(**batch).loss
        loss.backward()
        norm = torch.nn.utils.get_total_norm([p.grad for p in model.parameters()], foreach=True)
        vars(optimizer)["grad_scale"] = norm.clamp(min=1)
        optimizer.step()
        optimizer.zero_grad()


def train(job: Job) -> Work:
    """Loads, trains and saves, as `train` does."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    rows, encoder = job.rows(), job.options["encoder"]
    names = sorted({label for _, label in rows})
    tokenizer = AutoTokenizer.from_pretrained(encoder)

    def work(rows=rows):
        model = AutoModelForSequenceClassification.from_pretrained(encoder, num_labels=len(names))
        start = time.perf_counter()
        epoch(model.train(), batches_of(rows, names, tokenizer))
        train_seconds = time.perf_counter() - start
        model.save_pretrained(job.output)
        return {"train_seconds": train_seconds}

    if not job.small:
        work(rows[:BATCH_SIZE])  # fills the allocator's pool
    return work
