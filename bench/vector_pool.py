"""Embeddings kept text by text, since the library's cache knows only whole corpora."""

import hashlib
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from common import CACHE, emotopic, write_rows

ENTRY = np.dtype([("key", "V16"), ("vector", "<f4", 384)])
CHUNK = 4096


def key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]


class VectorPool:
    """The default encoder's vectors, in a file that only grows. For one process at a time."""

    def __init__(self, path: Path = CACHE / "planted-vectors-1") -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        with path.open("ab") as file:
            file.truncate(file.tell() // ENTRY.itemsize * ENTRY.itemsize)
        self.places = {bytes(k): place for place, k in enumerate(self.entries()["key"])}

    def entries(self) -> np.ndarray:
        return np.memmap(self.path, ENTRY, "r") if self.path.stat().st_size else np.empty(0, ENTRY)

    def add(self, texts: Iterable[str]) -> None:
        missing = sorted({text for text in texts if key(text) not in self.places})
        for first in range(0, len(missing), CHUNK):
            chunk = missing[first : first + CHUNK]
            with tempfile.TemporaryDirectory() as folder:
                data = write_rows(Path(folder, "texts.tsv"), ((text, "none") for text in chunk))
                output = Path(folder, "vectors.npy")
                emotopic("embed", data, "--text", "text", "--no-cache", "-o", output)
                entries = np.array(list(zip(map(key, chunk), np.load(output), strict=True)), ENTRY)
            with self.path.open("ab") as file:
                entries.tofile(file)
            for text in chunk:
                self.places[key(text)] = len(self.places)

    def vectors(self, texts: list[str]) -> np.ndarray:
        self.add(texts)
        return self.entries()["vector"][[self.places[key(text)] for text in texts]]
