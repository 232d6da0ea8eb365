"""The models of Hofmann et al. 2020 in PyTorch, for hofmann.py: one fold's answers for each task.

Each batch is padded only to its own longest text, Adam is fused, and --bf16 uses autocast.
"""

import argparse
import csv
import json
import re
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

WINDOWS = (2, 3, 4)
FILTERS = HIDDEN = 128
BATCH = 32
APPRAISALS = [
    "Attention",
    "Certainty",
    "Effort",
    "Pleasant",
    "Responsibility",
    "Control",
    "Circumstance",
]
Loss = Callable[[Tensor, Tensor], Tensor]  # of the logits and the rows that they are for


def words_of(text: str) -> list[str]:
    found = re.findall(r"…|[^\W_]+(?:'[^\W\d_]+)*", text.lower().replace("’", "'"))
    return [word.removesuffix("'s") for word in found]


def read_vectors(path: Path, ids: dict[str, int]) -> Tensor:
    """Row 0 pads, and unknown words stay zero."""
    found: dict[int, Tensor] = {}
    with path.open(encoding="utf-8") as file:
        width = len(file.readline().split(" ")) - 1
        file.seek(0)
        if width == 1:
            width = int(file.readline().split()[1])
        for line in file:
            word, _, rest = line.partition(" ")
            if word in ids and len(numbers := rest.split()) == width:
                found.setdefault(ids[word], torch.tensor([float(x) for x in numbers]))
    return torch.stack([found.get(i, torch.zeros(width)) for i in range(len(ids) + 1)])


def glorot(model: nn.Module) -> nn.Module:
    """The initial weights of Keras, which the authors used."""
    for layer in model.modules():
        if isinstance(layer, nn.Linear | nn.Conv1d) and layer.bias is not None:
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
    return model


def dense(inputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Dropout(0.5)]


class Cnn(nn.Module):
    """A window starts at each word of a text, and reads zeros past its end."""

    def __init__(self, vectors: Tensor, outputs: int, bf16: bool, drop_first: bool) -> None:
        super().__init__()
        self.vectors, self.bf16 = vectors, bf16
        self.filters = nn.ModuleList(nn.Conv1d(vectors.shape[1], FILTERS, w) for w in WINDOWS)
        linear, relu, dropout = dense(len(WINDOWS) * FILTERS)
        layers = (dropout, linear, relu) if drop_first else (linear, relu, dropout)
        self.head = nn.Sequential(*layers, nn.Linear(HIDDEN, outputs))

    def forward(self, ids: Tensor) -> Tensor:
        """`ids` ends in at least three columns of padding."""
        longest = int((ids > 0).sum(1).max())
        words = functional.embedding(ids[:, : longest + WINDOWS[-1] - 1], self.vectors)
        channels = words.transpose(1, 2).contiguous()
        padding = (ids[:, :longest] == 0).unsqueeze(1)
        with torch.autocast("cpu", enabled=self.bf16):
            responses = torch.cat([f(channels)[..., :longest] for f in self.filters], 1)
        return self.head(responses.masked_fill(padding, 0).max(2).values.relu().float())


def fit(model: nn.Module, inputs: Tensor, rows: Tensor, epochs: int, loss: Loss) -> nn.Module:
    optimizer = torch.optim.Adam(glorot(model).parameters(), fused=True)
    for _ in range(epochs):
        for batch in rows[torch.randperm(len(rows))].split(BATCH):
            optimizer.zero_grad()
            loss(model(inputs[batch]), batch).backward()
            optimizer.step()
    return model.eval().requires_grad_(False)


class Experiment:
    def __init__(self, corpus: Path, vectors: Path, bf16: bool) -> None:
        with corpus.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        texts = [words_of(row["Sentence"]) for row in rows]
        ids = {word: i + 1 for i, word in enumerate(sorted({w for text in texts for w in text}))}
        length = max(map(len, texts)) + WINDOWS[-1] - 1
        names = sorted({row["Prior_Emotion"] for row in rows})
        self.texts = torch.tensor([[ids[w] for w in t] + [0] * (length - len(t)) for t in texts])
        self.vectors, self.bf16 = read_vectors(vectors, ids), bf16
        self.row_ids = [row["Sentence_id"] for row in rows]
        self.emotions = torch.tensor([names.index(row["Prior_Emotion"]) for row in rows])
        self.appraisals = torch.tensor([[float(row[a]) for a in APPRAISALS] for row in rows])
        self.classes = len(names)

    def emotion_loss(self, logits: Tensor, rows: Tensor) -> Tensor:
        return functional.cross_entropy(logits, self.emotions[rows])

    def appraisal_loss(self, logits: Tensor, rows: Tensor, weights: Tensor | None = None) -> Tensor:
        truth = self.appraisals[rows]
        return functional.binary_cross_entropy_with_logits(logits, truth, pos_weight=weights)

    def joint_loss(self, logits: Tensor, rows: Tensor) -> Tensor:
        emotion, appraisal = logits.split([self.classes, len(APPRAISALS)], 1)
        return 0.5 * self.emotion_loss(emotion, rows) + self.appraisal_loss(appraisal, rows)

    def fold(self, test_ids: set[str]) -> dict[str, tuple[int, int]]:
        """For each task, the numerator and the denominator of its micro-F1."""
        held = torch.tensor([name in test_ids for name in self.row_ids])
        train, gold = (~held).nonzero()[:, 0], self.appraisals[held]
        counts = self.appraisals[train].sum(0)
        weights = counts.max() / counts

        def from_text(outputs: int, epochs: int, loss: Loss, drop_first: bool = False) -> Tensor:
            model = Cnn(self.vectors, outputs, self.bf16, drop_first)
            return fit(model, self.texts, train, epochs, loss)(self.texts[held])

        def from_appraisal(epochs: int, inputs: Tensor) -> Tensor:
            layers = *dense(len(APPRAISALS)), *dense(HIDDEN), nn.Linear(HIDDEN, self.classes)
            model = nn.Sequential(*layers)
            return fit(model, self.appraisals, train, epochs, self.emotion_loss)(inputs)

        said = from_text(len(APPRAISALS), 20, lambda x, r: self.appraisal_loss(x, r, weights)) > 0
        both = from_text(self.classes + len(APPRAISALS), 25, self.joint_loss, drop_first=True)
        logits = {
            "emotion": from_text(self.classes, 15, self.emotion_loss),
            "from-appraisal": from_appraisal(20, gold),
            "pipeline": from_appraisal(10, said.float()),
            "multitask": both[:, : self.classes],
        }
        right = {task: x.argmax(1) == self.emotions[held] for task, x in logits.items()}
        right["oracle"] = right["emotion"] | right["pipeline"]
        scores = {task: (int(hits.sum()), len(hits)) for task, hits in right.items()}
        return scores | {"appraisal": (2 * int((said * gold).sum()), int(said.sum() + gold.sum()))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("output", type=Path, help="a folder for ROUND-TESTSET.json")
    parser.add_argument("folds", type=Path, nargs="+")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--bf16", action="store_true")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    experiment = Experiment(options.corpus, options.vectors, options.bf16)
    for seed, fold in enumerate(options.folds):
        path = options.output / f"{fold.parent.name}-{fold.name}.json"
        if path.exists():
            continue
        torch.manual_seed(seed)
        wall, cpu = time.perf_counter(), time.process_time()
        tasks = experiment.fold(set(fold.read_text().split()[1:]))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        path.write_text(json.dumps({"tasks": tasks, "wall": wall, "cpu": cpu}))


if __name__ == "__main__":
    main()
