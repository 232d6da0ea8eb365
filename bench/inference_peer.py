"""The peers' side of inference.py. Texts are sorted by length and batched by tokens. Each peer runs
as one stream over all threads and as one stream a thread, and its better time counts.

Each function in BACKENDS returns a function from ids and a mask to the model's output. They import
their libraries themselves, so that no other's thread pool is in the process.
"""

import csv
import functools
import json
import logging
import multiprocessing
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from common import CACHE, THREADS
from tokenizers import Tokenizer

BATCH_TOKENS, MAX_LENGTH = 768, 256


def torch_model(task, name):
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    kind = "AutoModel" if task == "embed" else "AutoModelForSequenceClassification"

    class Whole(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = getattr(transformers, kind).from_pretrained(name)

        def forward(self, input_ids, attention_mask):
            out = self.model(input_ids=input_ids, attention_mask=attention_mask)[0]
            if task == "predict":
                return out
            return (out * attention_mask[..., None]).sum(1) / attention_mask.sum(1, keepdim=True)

    return Whole().eval()


def export(task, name, folder):
    """Writes the plain graph, ONNX Runtime's fusion of it, and that with int8 weights."""
    import torch
    from onnx import TensorProto
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    folder.mkdir(parents=True, exist_ok=True)
    model, names = torch_model(task, name), ["input_ids", "attention_mask"]
    model.model.set_attn_implementation("eager")
    example = torch.full((2, 5), 9), torch.tensor([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])
    axes = {name: {0: "texts", 1: "length"} for name in names}
    plain, fused = str(folder / "plain.onnx"), str(folder / "fp32.onnx")
    torch.onnx.export(model, example, plain, input_names=names, dynamic_axes=axes, dynamo=False)
    config = model.model.config
    optimized = optimize_model(
        plain, "bert", config.num_attention_heads, config.hidden_size, opt_level=0
    )
    optimized.save_model_to_file(fused)
    quantize_dynamic(
        fused, folder / "int8.onnx", extra_options={"DefaultTensorType": TensorProto.FLOAT}
    )


def onnx_file(task, name, form):
    folder = CACHE / f"onnx-{Path(name).name}"
    if not (folder / "int8.onnx").exists():
        exporter = multiprocessing.get_context("spawn").Process(
            target=export, args=(task, name, folder)
        )
        exporter.start()
        exporter.join()
    return str(folder / f"{form}.onnx")


def torch_backend(task, name, streams):
    import torch

    model = torch_model(task, name).bfloat16()

    @torch.inference_mode()
    def infer(ids, mask):
        torch.set_num_threads(THREADS // streams)
        return model(torch.from_numpy(ids), torch.from_numpy(mask))

    return infer


def onnxruntime_backend(form, task, name, streams):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS // streams
    session = onnxruntime.InferenceSession(onnx_file(task, name, form), options)
    return lambda ids, mask: session.run(None, {"input_ids": ids, "attention_mask": mask})


def openvino_backend(task, name, streams):
    from openvino import Core

    options = {"NUM_STREAMS": streams, "INFERENCE_PRECISION_HINT": "bf16"}
    model = Core().compile_model(onnx_file(task, name, "plain"), "CPU", options)
    request_of = functools.cache(lambda thread: model.create_infer_request())
    return lambda ids, mask: request_of(threading.get_ident()).infer([ids, mask])


BACKENDS: dict[str, Callable] = {
    "torch-bf16": torch_backend,
    "openvino-bf16": openvino_backend,
    "onnxruntime-fp32": functools.partial(onnxruntime_backend, "fp32"),
    "onnxruntime-int8": functools.partial(onnxruntime_backend, "int8"),
}


def batches_of(tokenizer, texts):
    rows = sorted((text.ids for text in tokenizer.encode_batch_fast(texts)), key=len, reverse=True)
    first = 0
    while first < len(rows):
        group = rows[first : first + BATCH_TOKENS // len(rows[first])]
        mask = np.arange(len(group[0])) < np.array([len(row) for row in group])[:, None]
        ids = np.ones(mask.shape, np.int64)
        ids[mask] = np.concatenate(group)
        first += len(group)
        yield ids, mask.astype(np.int64)


def seconds_of(infer, streams, tokenizer, texts):
    """The second pass is timed, when every shape has been seen."""
    with ThreadPoolExecutor(streams) as pool:
        for _ in range(2):
            start = time.perf_counter()
            list(pool.map(lambda batch: infer(*batch), batches_of(tokenizer, texts)))
        return time.perf_counter() - start


def main(peer, task, name, path):
    with open(path, encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file, delimiter="\t")]
    local = Path(name) / "tokenizer.json"
    tokenizer = (
        Tokenizer.from_file(str(local)) if local.exists() else Tokenizer.from_pretrained(name)
    )
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_LENGTH)
    seconds = min(
        seconds_of(BACKENDS[peer](task, name, streams), streams, tokenizer, texts)
        for streams in {1, THREADS}
    )
    tokens = sum(int(mask.sum()) for _, mask in batches_of(tokenizer, texts))
    print(json.dumps({"tokens": tokens, "seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
