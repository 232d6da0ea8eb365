"""Times `emotopic train` beside PyTorch on the same rows: tokens a second and peak memory.

    python bench/finetune.py [CASE ...] [--setups eager,pooled,compiled] [--steps N]

Tokens are counted without padding. Neither side counts loading. PyTorch first goes through all its
batches untimed, so it pays for no compiling; emotopic's first steps count.

emotopic trains only the embeddings of the words that it meets, and a sample has fewer than its
corpus. For a whole corpus's figures, raise --steps to its rows over the batch size.
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import MINILM, ROBERTA, Row, compare, emotopic, goemotions, isear, run, write_rows

# Keeps freed memory, where glibc would hand it back and fault it in again at every step.
POOLED = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 40)}
SETUPS = {"eager": {}, "pooled": POOLED, "compiled": POOLED}
AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


def long_texts() -> list[Row]:
    """Each is twenty ISEAR texts in a row, to be cut at the length limit."""
    rows = isear()
    return [
        (" ".join(text for text, _ in rows[first : first + 20]), rows[first][1])
        for first in range(0, len(rows) - 20, 20)
    ]


@dataclass
class Case:
    rows: Callable[[], list[Row]] = isear
    encoder: str = ROBERTA
    batch: int = 16
    steps: int = 24
    max_length: int = 256
    avx2: bool = False


CASES = {
    "isear": Case(),
    "batch64": Case(batch=64, steps=10),
    "goemotions": Case(rows=goemotions),
    "long": Case(rows=long_texts, steps=3),
    "minilm": Case(encoder=MINILM, steps=100),
    "avx2": Case(steps=10, avx2=True),
}


def measure(name: str, case: Case, setups: list[str], folder: Path) -> None:
    rows = random.Random(0).sample(case.rows(), case.batch * case.steps)
    data = write_rows(folder / "rows.tsv", rows)
    limits = AVX2 if case.avx2 else {}
    ours = emotopic(
        *("train", data, "-o", folder / "model", "--encoder", case.encoder, "--json"),
        *("--epochs", 1, "--batch-size", case.batch, "--max-length", case.max_length),
        *("--validation-share", 0, "--device", "cpu"),
        env=limits,
    )
    rate = ours.json()["tokens"] / ours.json()["train_seconds"]
    script = Path(__file__).with_name("finetune_peer.py")
    for setup in setups:
        peer = run(
            *(sys.executable, script, data, case.encoder, case.batch, case.max_length, setup),
            env=limits | SETUPS[setup],
        )
        label = f"PyTorch {peer.json()['precision']} {setup}"
        compare(name, "tokens/s", rate, label, peer.json()["tokens_per_second"])
        compare(name, "peak MB", ours.peak_mb, label, peer.peak_mb)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--setups", default="eager,pooled", help=", ".join(SETUPS))
    parser.add_argument("--steps", type=int)
    arguments = parser.parse_args()
    for name in arguments.cases:
        case = CASES[name]
        case.steps = arguments.steps or case.steps
        with tempfile.TemporaryDirectory() as folder:
            measure(name, case, arguments.setups.split(","), Path(folder))


if __name__ == "__main__":
    main()
