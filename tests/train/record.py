"""Records what PyTorch computes for a model, for test_pytorch.c to match.

`python tests/train/record.py` rewrites the tiny cases in recorded/. A case is a run of 32-bit
values, in the order in which `record` writes them.
"""

from pathlib import Path

import numpy as np
import torch
import transformers
from torch.nn import functional

SINGLE, MULTI, RATING = range(3)
RELU, TANH = 2, 3
STEPS, WARM_UP_STEPS, WEIGHT_DECAY, LAMBDA = 20, 2, 0.1, 0.5
NO_DROPOUT = {
    "bert": {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0},
    "roberta": {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0},
    "distilbert": {"dropout": 0, "attention_dropout": 0, "seq_classif_dropout": 0},
}


class Reverse(torch.autograd.Function):
    @staticmethod
    def forward(_, x):
        return x.clone()

    @staticmethod
    def backward(_, gradient):
        return -LAMBDA * gradient


def ordered_tensors(model, adversary):
    """transformers declares modules in our order, except for the embedding tables."""
    tables = ["word_embeddings", "position_embeddings", "token_type_embeddings"]
    named = sorted(
        model.named_parameters(),
        key=lambda item: next((i for i, name in enumerate(tables) if name in item[0]), 3),
    )
    return [tensor for _, tensor in named] + (list(adversary.parameters()) if adversary else [])


def shape_of(config):
    family = config.model_type
    return [
        config.num_hidden_layers,
        config.hidden_size,
        config.num_attention_heads,
        config.hidden_dim if family == "distilbert" else config.intermediate_size,
        config.vocab_size,
        config.max_position_embeddings,
        getattr(config, "type_vocab_size", 0),
        config.pad_token_id + 1 if family == "roberta" else 0,
        RELU if family == "distilbert" else TANH,
        config.num_labels,
    ]


def task_loss(kind, logits, labels, weights):
    if kind == SINGLE:
        return functional.cross_entropy(logits, labels.argmax(1), weight=weights)
    if kind == MULTI:
        return functional.binary_cross_entropy_with_logits(logits, labels, pos_weight=weights)
    return functional.mse_loss(logits, labels)


def record(path, model, texts, labels, kind, learning_rate, topic_count=0):
    """Trains on `texts` (lists of token ids) in order, in STEPS batches."""
    config, batch = model.config, -(-len(texts) // STEPS)
    topics = torch.randint(-1, max(topic_count, 1), (len(texts),))
    topics[::batch] = 0
    weights = 0.5 + torch.rand(config.num_labels)
    adversary = torch.nn.Linear(config.hidden_size, topic_count) if topic_count else None
    tensors = ordered_tensors(model, adversary)
    shared = []
    output_layer = getattr(model.classifier, "out_proj", model.classifier)
    output_layer.register_forward_pre_hook(lambda _, inputs: shared.append(inputs[0]))
    groups = [
        {"params": [t for t in tensors if t.ndim == 2], "weight_decay": WEIGHT_DECAY},
        {"params": [t for t in tensors if t.ndim == 1], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, lr=learning_rate)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, WARM_UP_STEPS, STEPS)

    with open(path, "wb") as file:

        def put(dtype, *arrays):
            for array in arrays:
                values = array.detach().numpy() if torch.is_tensor(array) else array
                np.asarray(values, dtype).tofile(file)

        put("<i4", shape_of(config), [topic_count, kind, len(texts), batch])
        put("<f4", [getattr(config, "layer_norm_eps", 1e-12), learning_rate])
        put("<i4", [len(text) for text in texts], *texts, topics)
        put("<f4", labels, weights, *tensors)
        losses = []
        for step in range(STEPS):
            rows = slice(step * batch, (step + 1) * batch)
            longest = max(map(len, texts[rows]))
            padded = [text + [config.pad_token_id] * (longest - len(text)) for text in texts[rows]]
            mask = [[i < len(text) for i in range(longest)] for text in texts[rows]]
            logits = model(torch.tensor(padded), torch.tensor(mask).long()).logits
            loss = task_loss(kind, logits, labels[rows], weights)
            losses.append(loss.item())
            features = shared.pop()
            if adversary:
                guesses = adversary(Reverse.apply(features))
                loss = loss + functional.cross_entropy(guesses, topics[rows], ignore_index=-1)
            loss.backward()
            if step == 0:
                put("<f4", logits, *(tensor.grad for tensor in tensors))
            torch.nn.utils.clip_grad_norm_(tensors, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        put("<f4", losses, tensors[0])


def tiny(family, kind, topic_count):
    torch.manual_seed(kind)
    inner = {"hidden_dim" if family == "distilbert" else "intermediate_size": 40}
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=60,
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=40,
        num_labels=3,
        **inner,
        **NO_DROPOUT[family],
    )
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    with torch.no_grad():
        for tensor in model.parameters():
            tensor += 0.2 * torch.randn_like(tensor)
    texts = [torch.randint(2, 45, (int(n),)).tolist() for n in torch.randint(1, 38, (98,))]
    scores = torch.randn(len(texts), 3)
    labels = [functional.one_hot(scores.argmax(1)), scores > 0.3, scores][kind].float()
    path = Path(__file__).parent / "recorded" / f"{family}.bin"
    record(path, model, texts, labels, kind, 2e-3, topic_count)


if __name__ == "__main__":
    tiny("roberta", SINGLE, 4)
    tiny("bert", MULTI, 0)
    tiny("distilbert", RATING, 0)
