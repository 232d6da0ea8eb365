"""What speed.py times: each feature's options, inputs and peers."""

from dataclasses import dataclass, field

from common import CLASSIFIER, MINILM, ROBERTA, XLMR

SIZES = ("small", "large")
AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}
TEXT = {"text": "text"}
LABELLED = {**TEXT, "label": "label"}
FRESH = {"no-cache": "true", "device": "cpu"}
TRAINING = {**LABELLED, "encoder": ROBERTA, "epochs": "1", "validation-share": "0", "device": "cpu"}


@dataclass
class Case:
    command: str
    options: dict[str, str]
    # Files of speed_inputs.py, with "+" between several; for `export`, the feature to export.
    small: str
    large: str
    peers: dict[str, str]  # for each name, "MODULE FUNCTION ARGUMENT..."
    rounds: int = 2  # the quickest counts
    ways: tuple[str, ...] = ("command", "C", "Python")
    env: dict[str, str] = field(default_factory=dict)


def reading(suffix: str, *peers: str) -> Case:
    readers = {peer: f"reading_peer with_{peer.lower()}" for peer in peers}
    return Case("inspect", {}, f"small.{suffix}", f"large.{suffix}", readers, rounds=3)


def tokenizing(encoder: str) -> Case:
    """No public call only tokenizes, so this times the library's own function."""
    peers = {"tokenizers": "inference_peer tokenize"}
    inputs = "reddit-32.tsv", "reddit-10000.tsv"
    return Case("tokenize", {"encoder": encoder}, *inputs, peers, rounds=3, ways=("C",))


def inference(task: str, precision: str, small: int, large: int) -> Case:
    options = {**TEXT, "device": "cpu", "precision": precision}
    options |= {"encoder": MINILM, **FRESH} if task == "embed" else {"model": str(CLASSIFIER)}
    options |= {"explain": "true"} if task == "explain" else {}
    names = ("PyTorch", "OpenVINO") if precision == "bf16" else ("ONNX Runtime",)
    peers = {name: f"inference_peer {task} {name.replace(' ', '').lower()}" for name in names}
    inputs = f"reddit-{small}.tsv", f"reddit-{large}.tsv"
    return Case("embed" if task == "embed" else "predict", options, *inputs, peers)


PYTORCH_TRAINING = {"PyTorch": "finetune_peer train"}

CASES = {
    "read-csv": reading("csv", "Polars", "pandas"),
    "read-jsonl": reading("jsonl", "Polars", "pandas"),
    "read-xlsx": reading("xlsx", "pandas"),
    "tokenize-minilm": tokenizing(MINILM),
    "tokenize-roberta": tokenizing(ROBERTA),
    "tokenize-xlmr": tokenizing(XLMR),
    "embed": inference("embed", "bf16", 32, 5000),
    "embed-int8": inference("embed", "int8", 32, 5000),
    "topics": Case(
        "topics",
        {**TEXT, **FRESH},
        "reddit-500.tsv",
        "reddit-5000.tsv",
        {"BERTopic": "study_peer topics"},
    ),
    "lda": Case(
        "topics",
        {**TEXT, "topic-model": "lda", "topics": "20"},
        "reddit-500.tsv",
        "reddit-10000.tsv",
        {"tomotopy": "lda_peer topics"},
        rounds=3,
    ),
    "audit": Case(
        "audit",
        {**LABELLED, **FRESH},
        "reddit-500.tsv",
        "reddit-5000.tsv",
        {"BERTopic, PyTorch": "study_peer audit"},
    ),
    "train": Case("train", TRAINING, "reddit-48.tsv", "reddit-500.tsv", PYTORCH_TRAINING),
    "train-avx2": Case(
        "train", TRAINING, "", "reddit-160.tsv", PYTORCH_TRAINING, ways=("command",), env=AVX2
    ),
    "predict": inference("predict", "bf16", 1, 500),
    "predict-int8": inference("predict", "int8", 1, 500),
    "explain": inference("explain", "bf16", 1, 32),
    "transfer": Case(
        "transfer",
        {**LABELLED, **FRESH},
        "reddit-500.tsv+tweets-500.tsv",
        "reddit-2500.tsv+tweets-2500.tsv",
        {"BERTopic, PyTorch": "study_peer transfer"},
    ),
    "report": Case("export", {}, "topics", "audit", {"matplotlib": "report_peer export"}),
}
