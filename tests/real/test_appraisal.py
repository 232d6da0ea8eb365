"""Checks the appraisal tasks against Hofmann et al. 2020, on their data and their folds."""

import pytest

TABLE_5 = {  # F1 of emotions from gold appraisals
    "Anger": 62,
    "Disgust": 51,
    "Fear": 78,
    "Guilt": 63,
    "Joy": 96,
    "Sadness": 66,
    "Shame": 43,
}


def test_gold_appraisals_give_the_papers_scores(emotopic, corpora):
    result = emotopic(
        *("crossval", corpora / "enisear/enISEAR_appraisal_merged.tsv", "--corpus", "enisear"),
        *("--recipe", "hofmann", "--task", "from-appraisal"),
        *("--folds", corpora / "enisear/cv_splits"),
    )
    assert [fold["rows"] for fold in result["folds"]] == ([101] + [100] * 9) * 10
    assert result["tasks"]["from-appraisal"]["micro_f1"] == pytest.approx(66, abs=2)
    ours = {name: scores["f1"] for name, scores in result["labels"].items()}
    assert ours == pytest.approx(TABLE_5, abs=5)
