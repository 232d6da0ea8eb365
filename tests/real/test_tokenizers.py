"""Our token ids equal Hugging Face's."""

import csv
import functools
import io
import random
import shutil
import subprocess
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import snapshot_download
from tokenizers import AddedToken, Regex, Tokenizer, normalizers, pre_tokenizers
from transformers import AutoTokenizer

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ROBERTA = "FacebookAI/roberta-base"
BERT = "google-bert/bert-base-cased"
DISTILBERT = "distilbert/distilbert-base-uncased"
XLMR = "FacebookAI/xlm-roberta-base"

# Model-written.
MULTILINGUAL = [
    "",
    " ",
    "Ça m'a déçu, Zoë; İstanbul'da ılık bir gün. STRAßE, ǅ, ſ, ΟΔΥΣΣΕΥΣ",
    "Tiếng Việt có dấu, e\u0301 a\u0308\u0323 \u0301alone",
    "Мне было очень страшно, когда ёлка упала. Їжак",
    "我很高兴见到你。今日はとても嬉しいです！ｶﾞｯｺｳ 오늘은 기뻐요 \u1112\u1161\u11ab 𠮷野家",
    "شعرت بالخوف الشديد؟ שָׁלוֹם می\u200cخواهم मुझे बहुत गुस्सा आया ฉันมีความสุข",
    "so happy 😀😀 👩\u200d👩\u200d👧 👍🏽 🇩🇪 ❤\ufe0f 1\ufe0f\u20e3 🥲🫠",
    "bell\a back\b esc\x1b[0m del\x7f \x85 \x1c soft\xadhyphen \ufeff \ufffd \ue000",
    "odd\xa0spaces\u2003and\u3000\u200b\u2028\u2029\u1680 \t\v\f\r\n  ends  ",
    "ﬁne ① ½ x² ™ ＦＵＬＬ Ⅻ Ⓐ … “quoted” ‘too’ — ▁already ▁▁marked",
    "it's we're I'LL they'd 'em ''s  's 1,000.5 3rd a_b $5+2=7 ....... !!!!! ?????",
    "[CLS] [cls] a[SEP]b [MASK]. <s> a</s>b  <mask> x<mask>  y <pad><unk> [UNK",
    "x" * 100 + " " + "x" * 101 + " " + "é" * 100 + " ##ing",
    "long " * 700,
]


def random_texts(count):
    """Strings that mix the characters above with any that Unicode assigns."""
    chance = random.Random(1)
    familiar = sorted(set("".join(MULTILINGUAL))) + list("   \n") * 8
    assigned = [c for c in map(chr, range(1, 0x1FB00)) if unicodedata.category(c)[0] != "C"]
    pools = [familiar, familiar, familiar, assigned]
    return [
        "".join(chance.choice(chance.choice(pools)) for _ in range(chance.randint(1, 30)))
        for _ in range(count)
    ]


def cells_of(path):
    content = path.read_bytes().decode("cp1252" if path.name.startswith("enVent") else "utf-8")
    if path.name == "isear.csv":
        return [line.split("|", 40)[-1].rsplit("|", 2)[0] for line in content.split("\n")]
    if path.suffix == ".emmood":
        return [line.split("\t")[-1] for line in content.split("\n")]
    separator = "\t" if "\t" in content.partition("\n")[0] else ","
    rows = csv.reader(io.StringIO(content, newline=""), delimiter=separator)
    if path.parent.name == "goemotions":
        return [row[0] for row in rows]
    return [cell for row in rows for cell in row]


@pytest.fixture(scope="module")
def corpus_texts(corpora):
    """Every text of the corpora, and with them the other cells of their tables."""
    paths = [path for path in corpora.rglob("*") if path.suffix in (".csv", ".tsv", ".emmood")]
    return sorted({cell for path in paths for cell in cells_of(path)})


@pytest.fixture(scope="module")
def odd_texts():
    return MULTILINGUAL + random_texts(4000)


@pytest.fixture
def check(build, tmp_path):
    """Compares our ids for a tokenizer's folder with those of a `tokenizers.Tokenizer`."""

    def compare(folder, reference, texts, max_length=512):
        source, result = tmp_path / "texts", tmp_path / "ids"
        source.write_bytes("".join(text + "\0" for text in texts).encode())
        command = [build / "bench/bench_tokenize", folder, str(max_length), source, result]
        subprocess.run(command, check=True, capture_output=True)
        numbers = np.fromfile(result, dtype=np.int32).tolist()
        reference.no_padding()
        reference.enable_truncation(max_length)
        start = len(texts)
        for text, length, theirs in zip(
            texts, numbers, reference.encode_batch_fast(texts), strict=False
        ):
            assert numbers[start : start + length] == theirs.ids, ascii(text)
            start += length
        assert start == len(numbers)

    return compare


def fetch(name):
    files = ["config.json", "tokenizer*.json", "special_tokens_map.json", "vocab.*", "merges.txt"]
    return Path(snapshot_download(name, allow_patterns=files))


@functools.cache
def reference_for(folder):
    return AutoTokenizer.from_pretrained(folder).backend_tokenizer


@pytest.mark.parametrize("name", [MINILM, ROBERTA, BERT, DISTILBERT, XLMR])
def test_corpora(check, corpus_texts, name):
    assert len(corpus_texts) > 90_000
    check(fetch(name), reference_for(fetch(name)), corpus_texts)


@pytest.mark.parametrize("name", [MINILM, ROBERTA, BERT, DISTILBERT, XLMR])
def test_multilingual_and_random_texts(check, odd_texts, name):
    folder = fetch(name)
    check(folder, reference_for(folder), odd_texts)
    check(folder, reference_for(folder), MULTILINGUAL, max_length=7)


@pytest.mark.parametrize("name", [BERT, DISTILBERT, ROBERTA])
def test_folders_without_tokenizer_json(check, odd_texts, tmp_path, name):
    folder = tmp_path / "model"
    skipped = shutil.ignore_patterns("tokenizer.json", "*.safetensors", "*.bin", "*.onnx")
    shutil.copytree(fetch(name), folder, ignore=skipped)
    check(folder, reference_for(folder), odd_texts)


STEPS = {
    "composed": (
        [normalizers.NFKC(), normalizers.Lowercase(), normalizers.Strip()],
        [pre_tokenizers.Whitespace(), pre_tokenizers.ByteLevel(use_regex=False)],
    ),
    "decomposed": (
        [normalizers.NFD(), normalizers.StripAccents(), normalizers.Prepend("a ")],
        [pre_tokenizers.ByteLevel(add_prefix_space=True)],
    ),
    "replaced": (
        [normalizers.Replace(Regex(" {2,}"), " "), normalizers.Replace(".", "!")],
        [pre_tokenizers.Metaspace(replacement="\u0120", prepend_scheme="never")],
    ),
}


@pytest.mark.parametrize("name", STEPS)
def test_other_steps(check, tmp_path, name):
    reference = Tokenizer.from_file(str(fetch(ROBERTA) / "tokenizer.json"))
    reference.normalizer = normalizers.Sequence(STEPS[name][0])
    reference.pre_tokenizer = pre_tokenizers.Sequence(STEPS[name][1])
    reference.add_tokens(
        [AddedToken("ing", single_word=True), AddedToken("😀", rstrip=True), AddedToken("Zoë")]
    )
    reference.save(str(tmp_path / "tokenizer.json"))
    check(tmp_path, reference, MULTILINGUAL)
