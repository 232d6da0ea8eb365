"""The peer for `topics --topic-model lda`: tomotopy with our priors, on all cores."""

import re

import tomotopy
from common import THREADS
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from speed_side import Job, Work

# On ISEAR, lda.py finds that it has our held-out likelihood after about this many.
SWEEPS = 330


def topics(job: Job) -> Work:
    texts, count = job.texts(), int(job.options["topics"])

    def work():
        model = tomotopy.LDAModel(k=count, eta=0.05, min_df=2, seed=1)
        model.optim_interval = 0
        for text in texts:
            words = re.findall(r"[a-z]{2,}", text.lower())
            model.add_doc([word for word in words if word not in ENGLISH_STOP_WORDS])
        model.train(SWEEPS, workers=THREADS)
        assigned = [document.get_topic_dist().argmax() for document in model.docs]
        return assigned, [model.get_topic_words(topic) for topic in range(count)]

    return work
