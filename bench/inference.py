"""Times `emotopic embed` and `predict` beside PyTorch, ONNX Runtime and OpenVINO on ISEAR's texts.

    python bench/inference.py [embed] [predict] [one-text] [--peers NAME,...] [--texts N]

Rates count tokens without padding, and include tokenizing but not loading: ours is the command's
time less its time for one text. `one-text` compares whole processes.
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from common import CACHE, MINILM, compare, emotopic, isear, run, write_rows

PEER = Path(__file__).with_name("inference_peer.py")
# The precision of ours that each peer is held against.
PEERS = {
    "torch-bf16": "bf16",
    "openvino-bf16": "bf16",
    "onnxruntime-fp32": "fp32",
    "onnxruntime-int8": "int8",
}
# ONNX Runtime and OpenVINO report their use to their makers unless these are set.
NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "CI": "true"}
TEXTS = {"embed": 3000, "predict": 400}
CASES = [*TEXTS, "one-text"]


def classifier(folder: Path) -> Path:
    """RoBERTa-base after a few steps; its speed does not depend on what it has learnt."""
    model = CACHE / "roberta-classifier"
    if not (model / "model.safetensors").exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        data = write_rows(folder / "few.tsv", isear()[:64])
        emotopic("train", data, "-o", model, "--epochs", 1, "--validation-share", 0)
    return model


def our_seconds(task: str, model: object, data: Path, precision: str) -> float:
    words = (
        ("embed", data, "--encoder", model, "--no-cache", "-o", data.with_suffix(".npy"))
        if task == "embed"
        else ("predict", model, data)
    )
    options = ("--text", "text", "--precision", precision, "--device", "cpu")
    return min(emotopic(*words, *options).seconds for _ in range(2))


def throughput(task: str, peers: list[str], count: int, folder: Path) -> None:
    model = MINILM if task == "embed" else classifier(folder)
    rows = random.Random(0).sample(sorted(dict(isear()).items()), count)
    data, single = write_rows(folder / "all.tsv", rows), write_rows(folder / "one.tsv", rows[:1])
    seconds: dict[str, float] = {}
    for peer in peers:
        precision = PEERS[peer]
        if precision not in seconds:
            loading = our_seconds(task, model, single, precision)
            seconds[precision] = our_seconds(task, model, data, precision) - loading
        theirs = run(sys.executable, PEER, peer, task, model, data, env=NO_TELEMETRY).json()
        tokens = theirs["tokens"]
        what = f"{task} in {precision}"
        compare(what, "tokens/s", tokens / seconds[precision], peer, tokens / theirs["seconds"])


def one_text(folder: Path) -> None:
    model, text = classifier(folder), folder / "text.txt"
    text.write_text("I passed the exam that I had failed twice.\n")
    script = (
        "import sys, transformers; transformers.logging.disable_progress_bar();"
        "print(transformers.pipeline('text-classification', sys.argv[1], device='cpu')(input()))"
    )
    ours = min(emotopic("predict", model, "--device", "cpu", stdin=text).seconds for _ in range(3))
    theirs = min(run(sys.executable, "-c", script, model, stdin=text).seconds for _ in range(2))
    compare("one text, whole process", "seconds", ours, "transformers", theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help=", ".join(CASES))
    parser.add_argument("--peers", default=",".join(PEERS), help=", ".join(PEERS))
    parser.add_argument("--texts", type=int)
    arguments = parser.parse_args()
    for case in arguments.cases:
        with tempfile.TemporaryDirectory() as folder:
            if case == "one-text":
                one_text(Path(folder))
            else:
                count = arguments.texts or TEXTS[case]
                throughput(case, arguments.peers.split(","), count, Path(folder))


if __name__ == "__main__":
    main()
