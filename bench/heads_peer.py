"""The frozen classifier's fits in PyTorch, for study_peer.py.

Fits on the same features go through the same batches, each ignoring the rows that it holds out. So
all their hidden layers are one matrix product, which is several times quicker than a loop of fits.
"""

import math

import torch
from torch.nn.functional import log_softmax

WIDTH, DROPOUT, BATCH_SIZE, EPOCHS, LEAST_STEPS = 64, 0.3, 128, 10, 250
LEARNING_RATE, WEIGHT_DECAY, WARM_UP, REVERSAL = 6e-3, 2, 0.06, 0.1
BF16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()


class Heads(torch.nn.Module):
    """Rows are columns here, which spares every transpose and makes softmax run along them."""

    def __init__(self, fits, inputs, outputs, topics):
        super().__init__()

        def weights(*shape):
            return torch.nn.Parameter(torch.empty(shape).uniform_(-1, 1) / math.sqrt(shape[-1]))

        self.hidden, self.hidden_bias = weights(fits * WIDTH, inputs), weights(fits * WIDTH, 1)
        self.output, self.output_bias = weights(fits, outputs, WIDTH), weights(fits, outputs, 1)
        self.adversary = weights(fits, topics, WIDTH) if topics else None

    @torch.autocast("cpu", torch.bfloat16, enabled=BF16)
    def forward(self, x, training=False):
        """Logits of labels as [fits, labels, rows], and the adversary's."""
        hidden = torch.addmm(self.hidden_bias, self.hidden, x.T).relu().view(-1, WIDTH, len(x))
        if training:
            kept = torch.rand(WIDTH, len(x)) > DROPOUT
            hidden = hidden * (kept / (1 - DROPOUT)).to(hidden.dtype)
        logits = torch.baddbmm(self.output_bias, self.output, hidden).float()
        if not training or self.adversary is None:
            return logits, None
        turned = hidden.view_as(hidden)
        turned.register_hook(lambda gradient: -REVERSAL * gradient)
        return logits, torch.bmm(self.adversary, turned).float()


def losses(logits, classes, used):
    """Each fit's mean cross-entropy over the rows that it uses."""
    chosen = log_softmax(logits, 1).gather(1, classes.expand(len(logits), 1, -1))[:, 0]
    return -(chosen * used).sum(1) / used.sum(1).clamp(min=1)


def expert_logits(labels, topics):
    """What the topic alone says of each row's label, as [labels, rows]."""
    counts = torch.ones(int(topics.max()) + 2, int(labels.max()) + 1)
    counts.index_put_((topics + 1, labels), torch.tensor(1.0), accumulate=True)
    return (
        (counts / counts.sum(1, keepdim=True) / (counts.sum(0) / counts.sum())).log()[topics + 1].T
    )


def fit_heads(method, tested, x, labels, topics, used):
    """Trains a head for each row of `used`, and returns their answers for the features `tested`.

    The first tenth of the rows choose each head's epoch. Heads take as many steps as their own
    rows would give them, on average.
    """
    x, tested = (each.to(torch.bfloat16 if BF16 else torch.float32) for each in (x, tested))
    cut, known = len(x) // 10, topics >= 0
    adversary_classes = int(topics.max()) + 1 if method == "grl" else 0
    heads = Heads(len(used), x.shape[1], int(labels.max()) + 1, adversary_classes)
    offsets = expert_logits(labels, topics) * (method == "poe")
    epoch_steps = math.ceil(float(used[:, cut:].sum(1).mean()) / BATCH_SIZE)
    epochs = max(EPOCHS, math.ceil(LEAST_STEPS / epoch_steps))
    steps = epochs * epoch_steps
    optimizer = torch.optim.AdamW(
        heads.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARM_UP * steps), 1 - step / steps)
    )
    best = {name: value.clone() for name, value in heads.state_dict().items()}
    least = torch.full((len(used),), math.inf)
    for _ in range(epochs):
        for rows in (cut + torch.randperm(len(x) - cut)).split(BATCH_SIZE)[:epoch_steps]:
            logits, guesses = heads(x[rows], training=True)
            loss = losses(logits + offsets[:, rows], labels[rows], used[:, rows]).sum()
            if guesses is not None:
                loss += losses(guesses, topics[rows].clamp(min=0), (used * known)[:, rows]).sum()
            loss.backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        with torch.no_grad():
            now = losses(heads(x[:cut])[0] + offsets[:, :cut], labels[:cut], used[:, :cut])
            better, least = (now < least).nonzero()[:, 0], torch.minimum(now, least)
            for name, value in heads.state_dict().items():
                best[name].view(len(used), -1)[better] = value.view(len(used), -1)[better]
    heads.load_state_dict(best)
    with torch.no_grad():
        return heads(tested)[0].argmax(1)
