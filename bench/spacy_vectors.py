"""Writes the lower-case word vectors of a spaCy model as a word2vec text file, for --vectors.

python bench/spacy_vectors.py en_core_web_lg-3.8.0/vocab vectors.txt
"""

import argparse
from pathlib import Path

from spacy.vocab import Vocab


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vocab", type=Path, help="the model's vocab folder")
    parser.add_argument("output", type=Path)
    options = parser.parse_args()

    vocab = Vocab().from_disk(options.vocab)
    table = vocab.vectors.data
    # The keys are in order of frequency; the rows are not.
    entries = ((row, vocab.strings[key]) for key, row in vocab.vectors.key2row.items())
    kept = [(row, word) for row, word in entries if word.split() == [word.lower()]]
    numbers = " %.5g" * table.shape[1] + "\n"
    with options.output.open("w", encoding="utf-8") as file:
        file.write(f"{len(kept)} {table.shape[1]}\n")
        for row, word in kept:
            file.write(word + numbers % tuple(table[row].tolist()))


if __name__ == "__main__":
    main()
