"""The peers for tokenizing, `embed`, `predict` and `predict --explain`.

Texts are sorted by length and batched by tokens. Many batches go to one stream for each core, and a
few to one stream over all cores, which is the quicker in each case.

Each function in BACKENDS returns a function from ids and a mask to the model's output. They import
their libraries themselves, so that no other's thread pool is in the process.
"""

import functools
import logging
import re
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from common import CACHE, CLASSIFIER, MINILM, ROBERTA, THREADS, tokenizer_file
from speed_side import Job, Work
from tokenizers import Tokenizer

BATCH_TOKENS, MAX_LENGTH, WORDS_LISTED = 768, 256, 6
MODELS = {"embed": MINILM, "predict": str(CLASSIFIER)}


def torch_model(task):
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    kind = "AutoModel" if task == "embed" else "AutoModelForSequenceClassification"

    class Whole(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = getattr(transformers, kind).from_pretrained(MODELS[task])

        def forward(self, input_ids, attention_mask):
            out = self.model(input_ids=input_ids, attention_mask=attention_mask)[0]
            if task == "predict":
                return out
            return (out * attention_mask[..., None]).sum(1) / attention_mask.sum(1, keepdim=True)

    return Whole().eval()


def onnx_file(task, form):
    return CACHE / f"onnx-{Path(MODELS[task]).name}" / f"{form}.onnx"


def export(task):
    """Writes the plain graph, ONNX Runtime's fusion of it, and that with int8 weights."""
    import torch
    from onnx import TensorProto
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    onnx_file(task, "plain").parent.mkdir(parents=True, exist_ok=True)
    model, names = torch_model(task), ["input_ids", "attention_mask"]
    model.model.set_attn_implementation("eager")
    example = torch.full((2, 5), 9), torch.tensor([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])
    axes = {name: {0: "texts", 1: "length"} for name in names}
    plain, fused = str(onnx_file(task, "plain")), str(onnx_file(task, "fp32"))
    torch.onnx.export(model, example, plain, input_names=names, dynamic_axes=axes, dynamo=False)
    config = model.model.config
    optimized = optimize_model(
        plain, "bert", config.num_attention_heads, config.hidden_size, opt_level=0
    )
    optimized.save_model_to_file(fused)
    quantize_dynamic(
        fused, onnx_file(task, "int8"), extra_options={"DefaultTensorType": TensorProto.FLOAT}
    )


def torch_backend(task, precision, streams):
    import torch

    model = torch_model(task).to(torch.bfloat16 if precision == "bf16" else torch.float32)

    @torch.inference_mode()
    def infer(ids, mask):
        torch.set_num_threads(THREADS // streams)
        return model(torch.from_numpy(ids), torch.from_numpy(mask)).float().numpy()

    return infer


def onnxruntime_backend(task, precision, streams):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS // streams
    session = onnxruntime.InferenceSession(onnx_file(task, precision), options)
    return lambda ids, mask: session.run(None, {"input_ids": ids, "attention_mask": mask})[0]


def openvino_backend(task, precision, streams):
    from openvino import Core

    options = {"NUM_STREAMS": streams, "INFERENCE_PRECISION_HINT": precision}
    model = Core().compile_model(onnx_file(task, "plain"), "CPU", options)
    request_of = functools.cache(lambda thread: model.create_infer_request())
    return lambda ids, mask: request_of(threading.get_ident()).infer([ids, mask])[0]


BACKENDS: dict[str, Callable] = {
    "pytorch": torch_backend,
    "openvino": openvino_backend,
    "onnxruntime": onnxruntime_backend,
}


def tokenizer_of(model, max_length):
    tokenizer = Tokenizer.from_file(str(tokenizer_file(model)))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_length)
    return tokenizer


def batches_of(rows):
    """`rows` are lists of ids, the longest first."""
    first = 0
    while first < len(rows):
        group = rows[first : first + BATCH_TOKENS // len(rows[first])]
        mask = np.arange(len(group[0])) < np.array([len(row) for row in group])[:, None]
        ids = np.ones(mask.shape, np.int64)
        ids[mask] = np.concatenate(group)
        first += len(group)
        yield ids, mask.astype(np.int64)


def runner(backend, task, precision, streams):
    """A function from texts to the model's outputs, in their order."""
    tokenizer = tokenizer_of(MINILM if task == "embed" else ROBERTA, MAX_LENGTH)
    infer, pool = BACKENDS[backend](task, precision, streams), ThreadPoolExecutor(streams)

    def answer(texts):
        rows = [text.ids for text in tokenizer.encode_batch_fast(texts)]
        order = np.argsort([-len(row) for row in rows])
        outputs = pool.map(lambda batch: infer(*batch), batches_of([rows[i] for i in order]))
        return np.concatenate(list(outputs))[np.argsort(order)]

    return answer


def warmed(job: Job, backend: str, task: str, use: Callable) -> Work:
    """A large job is run once before the clock starts, so that every shape has been compiled."""
    answer = runner(backend, task, job.options["precision"], 1 if job.small else THREADS)
    work = functools.partial(use, answer, job.texts())
    if not job.small:
        work()
    return work


def embed(job: Job, backend: str) -> Work:
    return warmed(job, backend, "embed", lambda answer, texts: answer(texts))


def predict(job: Job, backend: str) -> Work:
    return warmed(job, backend, "predict", lambda answer, texts: answer(texts))


def words_that_matter(answer, texts):
    """Leaves out each word in turn. The variants of all texts are batched together."""
    words = [list(re.finditer(r" ?\w+(?:['’]\w+)*", text)) for text in texts]
    variants = [
        text[: word.start()] + text[word.end() :]
        for text, own in zip(texts, words, strict=True)
        for word in own
    ]
    logits = answer(texts + variants)
    odds = np.exp(logits - logits.max(1, keepdims=True))
    log_odds = np.log(odds / (odds.sum(1, keepdims=True) - odds))
    listed, first = [], len(texts)
    for whole, own in zip(log_odds, words, strict=False):
        weights = whole.max() - log_odds[first : first + len(own), whole.argmax()]
        listed.append([(own[i][0], weights[i]) for i in np.argsort(-abs(weights))[:WORDS_LISTED]])
        first += len(own)
    return listed


def explain(job: Job, backend: str) -> Work:
    return warmed(job, backend, "predict", words_that_matter)


def tokenize(job: Job) -> Work:
    tokenizer = tokenizer_of(job.options["encoder"], 512)
    return functools.partial(tokenizer.encode_batch_fast, job.texts())
