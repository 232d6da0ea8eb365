"""Tokenizing GoEmotions' training texts, beside Hugging Face's tokenizers on as many threads."""

import tempfile
import time
from pathlib import Path

from common import BUILD, MINILM, ROBERTA, compare, goemotions, run
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

XLMR = "FacebookAI/xlm-roberta-base"
MAX_LENGTH = 512
ROUNDS = 3


def time_peer(path: str, texts: list[str]) -> dict[str, float]:
    start = time.perf_counter()
    peer = Tokenizer.from_file(path)
    loaded = time.perf_counter()
    peer.no_padding()
    peer.enable_truncation(MAX_LENGTH)
    encodings = peer.encode_batch_fast(texts)
    seconds = time.perf_counter() - loaded
    assert len(encodings) == len(texts)
    return {"load_seconds": loaded - start, "encode_seconds": seconds}


def main() -> None:
    texts = [text for text, _ in goemotions()]
    with tempfile.TemporaryDirectory() as folder:
        source, ids = Path(folder, "texts"), Path(folder, "ids")
        source.write_bytes("".join(text + "\0" for text in texts).encode())
        for name in (MINILM, ROBERTA, XLMR):
            path = hf_hub_download(name, "tokenizer.json")
            command = (BUILD / "bench/bench_tokenize", Path(path).parent, MAX_LENGTH, source, ids)
            ours = [run(*command).json() for _ in range(ROUNDS)]
            peer = [time_peer(path, texts) for _ in range(ROUNDS)]
            speeds = [len(texts) / min(r["encode_seconds"] for r in runs) for runs in (ours, peer)]
            loads = [1000 * min(r["load_seconds"] for r in runs) for runs in (ours, peer)]
            compare(f"tokenize for {name}", "texts a second", speeds[0], "tokenizers", speeds[1])
            compare(f"load {name}'s tokenizer", "ms", loads[0], "tokenizers", loads[1])


if __name__ == "__main__":
    main()
