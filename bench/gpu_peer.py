"""RoBERTa-base in PyTorch, set up to be as fast on a card as we know how to make it.

Each function in SETUPS compiles and warms up, and returns its runs by name. A run does its work
once and returns the tokens, without padding. Batches already lie on the card.
"""

import functools

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

WIDTH, HEADS, LAYERS, LABELS, DROPOUT = 768, 12, 12, 7, 0.1
BUCKETS = np.array([8, 12, 16, 20, 24, 28, 32, 40, 48, 64, 96, 128, 192, 256, 512])
BATCH, PREDICTION_ROWS = 16, 32768


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.qkv, self.project = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.expand, self.contract = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.drop = nn.Dropout(DROPOUT)

    def attend(self, x, layout):
        q, k, v = self.qkv(x).unflatten(-1, (3, HEADS, WIDTH // HEADS)).unbind(-3)
        if x.dim() == 2:
            from torch.nn.attention.varlen import varlen_attn

            starts, longest = layout
            return varlen_attn(q, k, v, starts, starts, longest, longest).flatten(-2)
        q, k, v = (part.transpose(1, 2) for part in (q, k, v))
        rate = DROPOUT if self.training else 0.0
        return F.scaled_dot_product_attention(q, k, v, layout, rate).transpose(1, 2).flatten(-2)

    def forward(self, x, layout):
        x = self.first_norm(x + self.drop(self.project(self.attend(x, layout))))
        return self.second_norm(x + self.drop(self.contract(F.gelu(self.expand(x)))))


class Embeddings(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.positions = nn.Embedding(50265, WIDTH), nn.Embedding(514, WIDTH)
        self.segment = nn.Parameter(torch.zeros(WIDTH))
        self.norm = nn.Sequential(nn.LayerNorm(WIDTH), nn.Dropout(DROPOUT))

    def forward(self, ids, positions):
        return self.norm(self.words(ids) + self.positions(positions) + self.segment)


class Roberta(nn.Module):
    """Leaner than the one in transformers: one product gives queries, keys and values."""

    def __init__(self):
        super().__init__()
        self.embed = Embeddings()
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        hidden = nn.Linear(WIDTH, WIDTH), nn.Tanh(), nn.Dropout(DROPOUT)
        self.head = nn.Sequential(nn.Dropout(DROPOUT), *hidden, nn.Linear(WIDTH, LABELS))

    def compile_parts(self, **options):
        """The layers share one compiled form, which takes a twelfth of the time to make."""
        self.embed.compile(**options)
        for layer in self.layers:
            layer.compile(**options)

    def forward(self, ids, positions, layout):
        x = self.embed(ids, positions)
        for layer in self.layers:
            x = layer(x, layout)
        return self.head(x[layout[0][:-1]] if x.dim() == 2 else x[:, 0])


def new_model():
    with torch.device("cuda"):
        return Roberta()


def draw_lengths(texts):
    """As bench/encoder.c draws them."""
    normal = np.random.default_rng(1).standard_normal(texts)
    return np.clip(np.round(27 * np.exp(0.55 * normal - 0.55**2 / 2)), 3, 512).astype(int)


def random_ids(*shape):
    return torch.randint(4, 9004, shape, device="cuda")


def padded(lengths, width):
    places = torch.arange(width, device="cuda")
    real = places < torch.as_tensor(lengths, device="cuda")[:, None]
    return random_ids(len(lengths), width), places + 2, real[:, None, None]


def packed(lengths, rows):
    """Without padding, but for a last text or two that fill up `rows`."""
    filler = rows - lengths.sum()
    lengths = np.concatenate([lengths, [128] * (filler // 128), [filler % 128]]).astype(int)
    lengths = lengths[lengths > 0]
    positions = torch.as_tensor(np.concatenate([np.arange(n) + 2 for n in lengths]), device="cuda")
    starts = torch.tensor([0, *np.cumsum(lengths)], dtype=torch.int32, device="cuda")
    return random_ids(rows), positions, (starts, int(lengths.max()))


def training_batches(lengths):
    """The whole corpus is sorted by length, which leaves the least padding."""
    groups = np.sort(lengths).reshape(-1, BATCH)
    np.random.default_rng(1).shuffle(groups)
    labels = torch.arange(BATCH, device="cuda") % LABELS
    return [(*padded(g, int(BUCKETS[np.searchsorted(BUCKETS, g.max())])), labels) for g in groups]


class Fit:
    def __init__(self, graphed):
        self.model = new_model()
        self.optimizer = torch.optim.AdamW(
            self.model.parameters(), 2e-5, weight_decay=0.01, fused=True, capturable=graphed
        )
        self.stream, self.pool, self.graphs = (
            torch.cuda.Stream(),
            torch.cuda.graph_pool_handle(),
            {},
        )

    def step(self, *batch):
        with torch.autocast("cuda", torch.bfloat16, cache_enabled=False):
            loss = F.cross_entropy(self.model(*batch[:3]), batch[3])
        loss.backward()
        # The fused step divides by grad_scale, so clipping needs no pass of its own.
        norm = nn.utils.get_total_norm([p.grad for p in self.model.parameters()], foreach=True)
        self.optimizer.grad_scale = norm.clamp(min=1)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def record(self, batches):
        """One graph for each length holds a whole step, the optimiser's too."""
        torch.cuda.synchronize()
        for width, batch in {b[0].shape[1]: b for b in batches}.items():
            with torch.cuda.stream(self.stream):
                inputs, graph = [part.clone() for part in batch], torch.cuda.CUDAGraph()
                self.step(*inputs)
                graph.capture_begin(self.pool)
                self.step(*inputs)
                graph.capture_end()
            self.graphs[width] = graph, inputs

    def replay(self, batch):
        graph, inputs = self.graphs[batch[0].shape[1]]
        with torch.cuda.stream(self.stream):
            torch._foreach_copy_(inputs, list(batch))
            graph.replay()


def eager(sizes):
    lengths = draw_lengths(sizes.eager_texts)
    fit, batches = Fit(graphed=False), training_batches(lengths)

    def run():
        for batch in batches:
            fit.step(*batch)
        return lengths.sum()

    run()
    return {"eager, bf16, fused AdamW, grouped by length": run}


def study(sizes):
    lengths = draw_lengths(sizes.texts)
    fits, batches = [Fit(graphed=True) for _ in range(sizes.fits)], training_batches(lengths)
    for fit in fits:
        fit.model.compile_parts()
        fit.record(batches)

    def run(count):
        for batch in batches:
            for fit in fits[:count]:
                fit.replay(batch)
        return lengths.sum() * count

    name = "compiled, CUDA graphs, grouped by length, {} at once"
    return {name.format(count): functools.partial(run, count) for count in (1, sizes.fits)}


def prediction(name, batches, lengths, **options):
    model = new_model().bfloat16().eval()
    model.compile_parts(**options)

    @torch.no_grad()
    def run():
        torch.cat([model(*batch) for batch in batches]).cpu()
        return lengths.sum()

    run()
    return {name: run}


def sorted_prediction(sizes):
    lengths = np.sort(draw_lengths(sizes.prediction_texts))[::-1].copy()
    batches, first = [], 0
    while first < len(lengths):
        group = lengths[first : first + PREDICTION_ROWS // lengths[first]]
        batches.append(padded(group, int(group[0])))
        first += len(group)
    return prediction("compiled, bf16, sorted by length", batches, lengths)


def packed_prediction(sizes):
    lengths = draw_lengths(sizes.prediction_texts)
    groups = np.array_split(lengths, lengths.sum() // PREDICTION_ROWS)
    rows = -(-max(int(group.sum()) for group in groups) // 128) * 128
    batches = [packed(group, rows) for group in groups]
    longest = max(batch[2][1] for batch in batches)
    texts = max(len(batch[2][0]) for batch in batches)
    for index, (ids, positions, (starts, _)) in enumerate(batches):
        batches[index] = ids, positions, (F.pad(starts, (texts - len(starts), 0)), longest)
    name = "compiled with max-autotune, bf16, packed"
    return prediction(name, batches, lengths, mode="max-autotune-no-cudagraphs")


SETUPS = {f.__name__: f for f in (eager, study, sorted_prediction, packed_prediction)}
