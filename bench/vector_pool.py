"""Embeddings kept text by text, since the library's cache knows only whole corpora."""

import fcntl
import hashlib
import tempfile
from pathlib import Path

import numpy as np
from common import CACHE, emotopic, write_rows

ENTRY = np.dtype([("key", "V16"), ("vector", "<f4", 384)])


def key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]


def embed(texts: list[str]) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        data = write_rows(Path(folder, "texts.tsv"), ((text, "none") for text in texts))
        output = Path(folder, "vectors.npy")
        emotopic("embed", data, "--text", "text", "--no-cache", "-o", output)
        return np.array(list(zip(map(key, texts), np.load(output), strict=True)), ENTRY)


class VectorPool:
    """The default encoder's vectors, in a file that only grows and that processes can share."""

    def __init__(self, path: Path = CACHE / "planted-vectors-1") -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        self.entries = np.empty(0, ENTRY)
        self.places: dict[bytes, int] = {}
        self.append(self.entries)

    def append(self, entries: np.ndarray) -> None:
        """Also drops the half entry of a killed process, and takes in those of the others."""
        with self.path.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.truncate(self.path.stat().st_size // ENTRY.itemsize * ENTRY.itemsize)
            file.write(entries.tobytes())
            file.flush()
            known = len(self.entries)
            if self.path.stat().st_size:
                self.entries = np.memmap(self.path, ENTRY, "r")
        for place, new in enumerate(self.entries["key"][known:].tolist(), known):
            self.places.setdefault(new, place)

    def vectors(self, texts: list[str]) -> np.ndarray:
        missing = sorted({text for text in texts if key(text) not in self.places})
        if missing:
            self.append(embed(missing))
        return self.entries["vector"][[self.places[key(text)] for text in texts]]
