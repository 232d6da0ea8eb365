"""Write tests/data/tiny-encoder, a random sentence encoder for tests that download nothing.

Word vectors are large beside all other weights, so texts that share words lie close together.
recorded.json holds what sentence-transformers makes of a few texts.
"""

import json
import string
from pathlib import Path

import torch
from safetensors.torch import save_file
from sentence_transformers import SentenceTransformer
from transformers import BertConfig, BertModel, BertTokenizer

FOLDER = Path(__file__).parent / "tiny-encoder"
WIDTH = 32
MAX_LENGTH = 64
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
SUFFIXES = ["s", "es", "ed", "ing", "ly", "er", "est", "ness", "ment", "tion", "ful"]
WORDS = """
about after again all also always am an and another any are as at away back be because been before
being but by can could did do does down during each even ever every few first for from had has have
he her here him his how if in into is it its just last later me more most much my myself never next
no not nothing now of off on once one only or other our out over own same she should since so some
someone something still than that the their them then there they this three through to too two under
until up us very was we were what when where which while who why will with without would you your
accept ask believe borrow bought break bring broke buy call came cancel catch cheat clean come cook
cried cry die died drink drive drove eat fail fall feel fell felt fight find finish forget forgot
found gave get give go got hear heard help hit hurt keep kill knew know laugh learn leave left lie
lied like listen live look lose lost made make marry meet met miss move need open paid pass pay play
promise put ran read realise receive remember return run said sat saw say see sent shout sleep speak
spent start stay steal stole stop study take talk tell think thought told took tried try turn visit
wait walk want watch went win won work write wrote accident airport animal apartment baby ball bank
beach bed bike bill bird birthday boat book boss boy boyfriend bread brother bus cake car cat child
children church city class coach coffee colleague company computer concert country course crash dad
dark daughter day death dinner doctor dog door driver election evening exam family father film fire
fish flight food football forest friend funeral game garden gift girl girlfriend goal grade
grandfather grandmother holiday home hospital hotel hour house husband illness interview job kitchen
lesson letter life lunch man manager market match meal meeting money month morning mother mountain
mum music neighbour news night nurse office paper parent park partner party people person pet phone
place police present project rain rent restaurant result river road room salary school sea shop
sister snow son song storm story stranger street student summer table teacher team test text ticket
time today topic town traffic train tree trip university vote war water weather wedding week wife
window winter woman word year yesterday afraid alone anger angry annoyed anxious ashamed awful bad
beautiful best big bored calm close cold delighted dirty disgust disgusted embarrassed excited fear
frightened furious glad good great guilt guilty happy hard hate high hope ill important joy late
little lonely long love miserable negative nervous neutral new nice old positive pride proud relief
relieved right rotten rude sad sadness scared shame shocked sick small sorry sudden surprise
surprised terrible terrified tired trust unfair upset wonderful worried wrong young
"""
TEXTS = [
    "I passed the exam.",
    "When my grandmother died, I felt terribly sad for weeks",
    "Café 東京 🙂",
    "the dog ran after the ball and " * 20,
]


def write_json(name, value):
    path = FOLDER / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n", encoding="utf-8")


def write_tokenizer():
    letters = list(string.ascii_lowercase + string.digits)
    pieces = ["##" + piece for piece in letters + SUFFIXES]
    tokens = dict.fromkeys(SPECIAL + list(string.punctuation) + letters + pieces + WORDS.split())
    tokenizer = BertTokenizer(vocab={token: index for index, token in enumerate(tokens)})
    write_json("tokenizer.json", json.loads(tokenizer.backend_tokenizer.to_str()))
    write_json("tokenizer_config.json", {"tokenizer_class": "BertTokenizer", "do_lower_case": True})
    return len(tokens)


def write_encoder(vocabulary):
    torch.manual_seed(1)
    config = BertConfig(
        vocab_size=vocabulary,
        hidden_size=WIDTH,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=2 * WIDTH,
        max_position_embeddings=2 * MAX_LENGTH,
        architectures=["BertModel"],
    )
    weights = BertModel(config).state_dict()
    for name, tensor in weights.items():
        tensor += torch.randn_like(tensor) * (1 if "word_embeddings" in name else 0.05)
    config.save_pretrained(FOLDER)
    save_file(weights, FOLDER / "model.safetensors", {"format": "pt"})


def write_sentence_files():
    paths = {"Transformer": "", "Pooling": "1_Pooling", "Normalize": "2_Normalize"}
    modules = [
        {"idx": i, "name": str(i), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for i, (kind, path) in enumerate(paths.items())
    ]
    write_json("modules.json", modules)
    write_json("sentence_bert_config.json", {"max_seq_length": MAX_LENGTH, "do_lower_case": False})
    pooling = {"word_embedding_dimension": WIDTH, "pooling_mode_mean_tokens": True}
    write_json("1_Pooling/config.json", pooling)


def main():
    write_encoder(write_tokenizer())
    write_sentence_files()
    vectors = SentenceTransformer(str(FOLDER), device="cpu").encode(TEXTS)
    rounded = [[round(float(value), 7) for value in vector] for vector in vectors]
    write_json("recorded.json", {"texts": TEXTS, "embeddings": rounded})


if __name__ == "__main__":
    main()
