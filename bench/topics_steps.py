"""Our UMAP, HDBSCAN and LEACE on NumPy arrays, through the bench_topics program."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np


class Steps:
    """Each method returns its result, and leaves the step's time in `seconds`."""

    def __init__(self, build: Path) -> None:
        self.program = build / "bench" / "bench_topics"
        self.seconds = 0.0

    def call(self, step: str, matrices: list[np.ndarray], *numbers: int) -> bytes:
        width = sum(matrix.shape[1] for matrix in matrices)
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "in"), Path(folder, "out")
            source.write_bytes(b"".join(m.astype(np.float32).tobytes() for m in matrices))
            command = [self.program, step, source, width, target, *numbers]
            self.seconds = float(subprocess.check_output([str(word) for word in command]))
            return target.read_bytes()

    def umap(self, points: np.ndarray, dimensions: int, seed: int) -> np.ndarray:
        output = self.call("umap", [points], dimensions, seed, 0)
        return np.frombuffer(output, np.float32).reshape(-1, dimensions).copy()

    def hdbscan(
        self, points: np.ndarray, min_size: int, min_samples: int, method: str = "eom"
    ) -> np.ndarray:
        split_above = {"eom": len(points), "leaf": 0}[method]
        output = self.call("hdbscan", [points], min_size, min_samples, split_above)
        return np.frombuffer(output, np.int32)

    def leace(self, points: np.ndarray, concepts: np.ndarray) -> np.ndarray:
        output = self.call("leace", [points, concepts], concepts.shape[1], 0, 0)
        return np.frombuffer(output, np.float32).reshape(points.shape)
