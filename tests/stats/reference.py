"""Prints what scikit-learn, SciPy and NumPy give for the patterns of simulation.c.

The tests in this folder hold its output as constants.
"""

import numpy as np
from scipy import stats
from sklearn import metrics

ROWS, LABELS, TOPICS = 600, 4, 3
row = np.arange(ROWS)
topic = row % TOPICS


def pattern(task):
    if task == "single":
        label = np.where(row % 5 < 2, topic, row % 7 % LABELS)
        return np.eye(LABELS)[label], np.eye(LABELS)[np.where(row % 11 < 3, topic, label)]
    usual = 4 * np.eye(LABELS)[topic]
    level = np.outer(row, np.arange(LABELS) + 2) % 13 + usual
    guess = level + (row % 7)[:, None] + usual
    return ((level > 8) * 1.0, (guess > 12) * 1.0) if task == "multi" else (level / 16, guess / 32)


def reliance(task, y, p):
    d = np.array([y[topic == t].mean(0) for t in range(TOPICS)])[topic] - y.mean(0)
    given = np.c_[np.ones(ROWS), y]
    p_left, d_left = (v - given @ np.linalg.lstsq(given, v, rcond=None)[0] for v in (p, d))
    u, a = (p_left * d_left).sum(1), ((y - y.mean(0)) * d).sum(1)
    size = np.abs(d).sum() / (2 if task == "single" else 1)
    value = 100 * u.sum() / size
    error = np.hypot(
        100 * ROWS**0.5 * u.std(ddof=1) / size, value * a.std(ddof=1) / ROWS**0.5 / a.mean()
    )
    return value, stats.t.ppf(0.975, ROWS - 1) * error


def explained(task, y):
    """With the exact expectation under permutation, where the tests take a mean."""
    columns = [y.argmax(1)] if task == "single" else list((y > 0.5).T)
    shares = []
    for column in columns:
        table = metrics.cluster.contingency_matrix(topic, column)
        chance = metrics.cluster.expected_mutual_information(table, ROWS)
        entropy = stats.entropy(table.sum(0))
        shares.append(100 * (metrics.mutual_info_score(topic, column) - chance) / entropy)
    return np.mean(shares)


def balanced(task, y, p):
    here = np.array([y[topic == t].mean(0) for t in range(TOPICS)])[topic]
    weights = np.minimum(5, np.where(y > 0, y.mean(0) / here, (1 - y.mean(0)) / (1 - here)))
    if task == "single":
        return metrics.accuracy_score(y, p, sample_weight=weights[y > 0])
    return metrics.f1_score(y.ravel(), p.ravel(), sample_weight=weights.ravel())


for task in ("single", "multi", "rating"):
    y, p = pattern(task)
    print(task, "reliance", reliance(task, y, p), "association", explained(task, y))
    if task == "rating":
        print(" rmse", metrics.root_mean_squared_error(y, p), "r", stats.pearsonr(y, p).statistic)
        continue
    print(" label 1", np.array(metrics.precision_recall_fscore_support(y, p))[:, 1])
    print(" micro, macro", [metrics.f1_score(y, p, average=mean) for mean in ("micro", "macro")])
    print(" accuracy", metrics.accuracy_score(y, p), "balanced", balanced(task, y, p))
    if task == "single":
        print(" confusion", metrics.confusion_matrix(y.argmax(1), p.argmax(1))[3])

print("fisher", 2 * stats.hypergeom.sf(11, 200, 30, 40), 2 * stats.hypergeom.cdf(1, 200, 30, 40))
print("t", stats.t.ppf(0.975, [4, 29]))
