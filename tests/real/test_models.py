"""Model folders and the hub's cache, against transformers and sentence-transformers."""

import csv
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import hf_hub_download, scan_cache_dir, snapshot_download
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TINY = Path(__file__).resolve().parents[1] / "data" / "tiny-encoder"
TEXTS = [
    "I passed the exam.",
    "When my grandmother died, I was terribly sad for weeks.",
    "Ça m'a mis en colère, vraiment! İstanbul, Москва, 東京 🙂",
    "ok",
    "He had lied to me, and I found out from a friend. " * 60,
]
TOKENIZERS = {
    "bert": "google-bert/bert-base-cased",
    "roberta": "FacebookAI/roberta-base",
    "distilbert": SST2,
    "xlm-roberta": "FacebookAI/xlm-roberta-base",
}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def embed(emotopic, tmp_path):
    def call(encoder, texts, precision="fp32", **options):
        data = write_rows(tmp_path / "texts.jsonl", [{"text": text} for text in texts])
        output = tmp_path / "out.npy"
        flags = [
            "--encoder",
            encoder,
            "--no-cache",
            *(["--precision", precision] if precision else []),
        ]
        result = emotopic("embed", data, "-o", output, *flags, **options)
        return np.load(output), result

    return call


@pytest.fixture
def predict(run):
    def call(model):
        done = run("predict", model, "--precision", "fp32", input="\n".join(TEXTS) + "\n")
        return [json.loads(line)["scores"] for line in done.stdout.splitlines()]

    return call


def assert_same_answers(scores, folder, temperature=1.0):
    """Compares logits, which log-probabilities give but for a constant in each row."""
    model, loading = AutoModelForSequenceClassification.from_pretrained(
        folder, output_loading_info=True, dtype=torch.float32
    )
    assert not any(loading.values()), loading
    tokenizer = AutoTokenizer.from_pretrained(folder)
    for text, row in zip(TEXTS, scores, strict=True):
        inputs = tokenizer(text.strip(), truncation=True, return_tensors="pt")
        with torch.no_grad():
            logits = model(**inputs).logits[0] / temperature
        ours = np.array([row[model.config.id2label[i]] for i in range(len(logits))])
        if model.config.problem_type == "multi_label_classification":
            ours, logits = np.log(ours), torch.nn.functional.logsigmoid(logits)
        elif model.config.problem_type != "regression":
            ours, logits = np.log(ours), logits.log_softmax(0)
        np.testing.assert_allclose(ours, logits.numpy(), atol=1e-4)


@pytest.fixture(scope="module")
def reference(corpora):
    """Every twentieth text of enISEAR and the hard ones, with sentence-transformers' vectors."""
    with (corpora / "enisear" / "enISEAR.tsv").open(encoding="utf-8", newline="") as file:
        texts = [row["Sentence"] for row in csv.DictReader(file, delimiter="\t")]
    texts = texts[::20] + TEXTS + [max(texts, key=len)]
    return texts, SentenceTransformer(MINILM, device="cpu").encode(texts, batch_size=4)


@pytest.mark.parametrize(("precision", "least"), [("fp32", 0.99999), (None, 0.999)])
def test_embeddings_equal_sentence_transformers(embed, reference, precision, least):
    texts, expected = reference
    vectors, result = embed(MINILM, texts, precision)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    cosines = (vectors.astype(float) * expected).sum(axis=1)
    print(result["encoder"]["precision"], "least cosine", cosines.min())
    assert cosines.min() >= least
    assert result["truncated"] == 2


def test_a_hub_classifier_gives_the_logits_of_transformers(predict):
    assert_same_answers(predict(SST2), SST2)


def small_encoder(family, folder):
    """Random weights, with the family's real tokenizer files."""
    names = ["tokenizer*.json", "vocab.*", "merges.txt", "config.json"]
    source = Path(snapshot_download(TOKENIZERS[family], allow_patterns=names))
    config = transformers.AutoConfig.from_pretrained(source)
    config.hidden_size, config.num_attention_heads, config.num_hidden_layers = 16, 2, 2
    config.intermediate_size = config.hidden_dim = 32
    config.initializer_range = 0.3
    torch.manual_seed(1)
    AutoModel.from_config(config).save_pretrained(folder)
    for pattern in names[:-1]:
        for path in source.glob(pattern):
            shutil.copy(path, folder)
    return folder


@pytest.mark.parametrize(
    ("family", "labels", "problem"),
    [
        ("bert", ["joy", "fear", "anger"], "single_label_classification"),
        ("roberta", ["joy", "fear", "anger"], "single_label_classification"),
        ("distilbert", [["joy"], ["fear", "anger"], ["anger"]], "multi_label_classification"),
        ("xlm-roberta", [1.25, 2.5, 4.75], "regression"),
    ],
)
def test_a_trained_model_loads_in_transformers(run, predict, tmp_path, family, labels, problem):
    encoder, model = small_encoder(family, tmp_path / "encoder"), tmp_path / "model"
    rows = [{"text": f"{TEXTS[i % 3]} {i}", "label": labels[i % 3]} for i in range(60)]
    data = write_rows(tmp_path / "data.jsonl", rows)
    recipe = ("--epochs", 2, "--learning-rate", 0.003, "--max-length", 100)
    run("train", data, "-o", model, "--encoder", encoder, *recipe)
    target = json.loads((model / "emotopic.json").read_text())["targets"][0]
    assert json.loads((model / "config.json").read_text())["problem_type"] == problem
    assert_same_answers(predict(model), model, target["temperature"])


def test_the_encoder_under_another_head_loads_too(run, embed, tmp_path):
    rows = [{"text": f"{TEXTS[i % 2]} {i}", "label": "ab"[i % 2]} for i in range(40)]
    data, model = write_rows(tmp_path / "data.jsonl", rows), tmp_path / "model"
    run("train", data, "-o", model, "--encoder", TINY, "--recipe", "thesis", "--epochs", 1)
    expected = SentenceTransformer(str(model), device="cpu").encode(TEXTS)
    np.testing.assert_allclose(embed(model, TEXTS)[0], expected, atol=1e-5)


def patch(path, **members):
    path.write_text(json.dumps(json.loads(path.read_text()) | members))


def shards_of_halves(folder):
    model = AutoModel.from_pretrained(folder).half()
    (folder / "model.safetensors").unlink()
    model.save_pretrained(folder, max_shard_size="30KB")


def old_names_in_bf16(folder):
    path = folder / "model.safetensors"
    tensors = {
        "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): value
        for name, value in load_file(path).items()
        if "pooler" not in name
    }
    save_file({name: value.bfloat16() for name, value in tensors.items()}, path, {"format": "pt"})


def first_token_and_a_prompt(folder):
    patch(folder / "1_Pooling/config.json", pooling_mode_mean_tokens=False)
    patch(folder / "1_Pooling/config.json", pooling_mode_cls_token=True)
    model = SentenceTransformer(str(folder), prompts={"q": "a story: "}, default_prompt_name="q")
    model.max_seq_length = 12
    saved = folder.with_name("saved")
    model.save(str(saved), create_model_card=False)
    shutil.rmtree(folder)
    saved.rename(folder)


def largest_of_lower_case(folder):
    patch(folder / "1_Pooling/config.json", pooling_mode_mean_tokens=False)
    patch(folder / "1_Pooling/config.json", pooling_mode_max_tokens=True)
    patch(folder / "tokenizer_config.json", do_lower_case=False)
    normalizer = json.loads((folder / "tokenizer.json").read_text())["normalizer"]
    patch(folder / "tokenizer.json", normalizer=normalizer | {"lowercase": False})
    patch(folder / "sentence_bert_config.json", do_lower_case=True)


@pytest.mark.parametrize(
    "change", [shards_of_halves, old_names_in_bf16, first_token_and_a_prompt, largest_of_lower_case]
)
def test_other_forms_of_an_encoder(embed, tmp_path, change):
    folder = shutil.copytree(TINY, tmp_path / "encoder")
    change(folder)
    peer = SentenceTransformer(str(folder), device="cpu", model_kwargs={"dtype": torch.float32})
    np.testing.assert_allclose(embed(folder, TEXTS)[0], peer.encode(TEXTS), atol=1e-5)


def test_both_clients_read_each_others_cache(embed, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    vectors, _ = embed("all-MiniLM-L6-v2", TEXTS, env=os.environ | {"HF_HUB_CACHE": str(ours)})
    scan = scan_cache_dir(ours)
    assert not scan.warnings
    (revision,) = (revision for repo in scan.repos for revision in repo.revisions)
    peer = SentenceTransformer(MINILM, cache_folder=str(ours), local_files_only=True, device="cpu")
    np.testing.assert_allclose(vectors[:2], peer.encode(TEXTS[:2]), atol=1e-5)

    for file in revision.files:
        name = file.file_path.relative_to(revision.snapshot_path)
        hf_hub_download(MINILM, str(name), cache_dir=theirs)
    offline = os.environ | {"HF_HUB_CACHE": str(theirs), "HF_HUB_OFFLINE": "1"}
    np.testing.assert_array_equal(embed(MINILM, TEXTS, env=offline)[0], vectors)
