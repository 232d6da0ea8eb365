"""Classifier, TopicModel and Encoder, as scikit-learn uses them."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from emotopic import Classifier, Encoder, InputError, TopicModel
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

LINEAR = {"classifier": "linear", "threads": 1, "quiet": True}
PROBES = ["happy", "afraid", "angry"]


@pytest.mark.parametrize("kind", [Classifier, TopicModel, Encoder])
def test_parameters_follow_the_conventions(kind):
    for check in (
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_mixin_order,
        estimator_checks.check_valid_tag_types,
    ):
        check(kind.__name__, kind())
    assert repr(clone(kind(seed=3))) == f"{kind.__name__}(seed=3)"
    with pytest.raises(InputError, match="did you mean `seed`"):
        kind(sede=3)


@pytest.mark.parametrize(
    "values",
    [
        ["joy", "fear", "Anger, hot"],
        ["10", "9", "1.0"],
        [10, 9, -1],
        [2.0, 0.0, 1.0],
        [True, False, False],
        np.array([2, 1, 0], np.uint8),
    ],
)
def test_answers_have_the_type_and_order_of_the_labels(values, events, tmp_path):
    values = np.array(values)
    y = values[pd.Categorical(events["mood"], ["joy", "fear", "anger"]).codes]
    fitted = Classifier(**LINEAR).fit(events["body"], y)
    fitted.save(tmp_path / "model")
    for model in fitted, pickle.loads(pickle.dumps(fitted)), Classifier.load(tmp_path / "model"):
        assert model.classes_.tolist() == np.unique(values).tolist()
        assert model.predict(PROBES).tolist() == values.tolist()
        assert values.dtype.kind == "U" or model.predict(PROBES).dtype == values.dtype
        chances = model.predict_proba(PROBES)
        assert model.classes_[chances.argmax(axis=1)].tolist() == values.tolist()
        assert np.array_equal(chances, fitted.predict_proba(PROBES))
        assert model.get_params() == fitted.get_params()


def test_a_missing_text_keeps_its_place(events):
    events.iloc[0, 0] = events.iloc[5, 1] = None
    model = Classifier(**LINEAR, text="body").fit(events, events["mood"])
    texts = pd.Series([None, "happy", " ", pd.NA, "angry"], dtype="string")
    assert model.predict(texts).tolist() == [None, "joy", None, None, "anger"]
    assert np.isnan(model.predict_proba(texts)[:, 0]).tolist() == [True, False, True, True, False]
    assert model.explain(texts)["label"].fillna("").tolist() == ["", "joy", "", "", "anger"]
    assert model.score(events, events["mood"]) == 1
    assert model.predict([]).shape == (0,)


def test_a_label_is_scored_as_it_is_learnt_whatever_its_spelling(events):
    moods = events["mood"].mask(events["place"] == "road", events["mood"].str.upper())
    groups = pd.Series(np.arange(150) // 2).iloc[::-1]  # as in scikit-learn, by position
    model = Classifier(**LINEAR).fit(list(events["body"]), moods, group=groups)
    assert model.score(events["body"], moods) == 1
    assert model.score(PROBES, ["Joy", "awe", "fear"]) == pytest.approx(1 / 3)


def test_sets_of_labels_come_back_in_the_form_given(events):
    ticks = pd.DataFrame({"z": events["mood"] == "joy", "a": events["place"] == "road"})
    texts = ["car road driver happy", "mother house dog angry"]
    model = Classifier(**LINEAR).fit(events["body"], ticks)
    assert model.classes_.tolist() == ["z", "a"] and model.task_ == "multi"
    assert model.predict(texts).tolist() == [[True, True], [False, False]]
    assert model.fit(events["body"], ticks.to_numpy(int).tolist()).classes_.tolist() == [0, 1]
    assert model.predict(texts).dtype == int and model.score(events["body"], ticks) > 0.9

    lists = [[id for id, on in zip((10, 9), row, strict=True) if on] for row in ticks.to_numpy()]
    assert model.fit(events["body"], lists).predict(texts).tolist() == [[9, 10], []]
    assert model.score(events["body"], lists) > 0.9
    assert model.predict_proba(texts).shape == (2, 2)


def test_ratings_make_it_a_regressor(events):
    stars = events["mood"].map({"joy": 5, "fear": 2, "anger": 1})
    model = Classifier(**LINEAR, label_type="rating", validation_share=0)
    assert is_regressor(model) and not hasattr(model, "predict_proba")
    assert cross_val_score(model, events["body"], stars, cv=2).min() > 0.5
    assert model.fit(events["body"], stars).predict(PROBES).argsort().tolist() == [2, 1, 0]
    both = Classifier(**LINEAR).fit(events["body"], np.c_[stars / 2, -stars])
    assert both.task_ == "rating" and both.predict(PROBES).shape == (3, 2)


def test_searches_and_cross_validation(events):
    X, y = events["body"], events["mood"]
    model = Classifier(**LINEAR)
    assert is_classifier(model)
    assert cross_val_score(model, X, y, cv=2, scoring="roc_auc_ovr").min() > 0.95
    groups = {"group": np.arange(len(X)) // 2}
    chances = cross_val_predict(model, X, y, cv=2, method="predict_proba", params=groups)
    assert (np.unique(y)[chances.argmax(axis=1)] == y).mean() > 0.95
    grid = {"classifier__class_weights": ["none", "balanced"]}
    search = GridSearchCV(make_pipeline(model), grid, cv=2, scoring="neg_log_loss").fit(X, y)
    assert search.predict(PROBES).tolist() == ["joy", "fear", "anger"]


@pytest.mark.parametrize("kind", ["frozen", "finetune"])
def test_a_saved_model_is_the_commands(kind, events, tiny, command, tmp_path):
    appraisals = pd.DataFrame({"pleasant": events["mood"] == "joy", "sure": events["mood"] < "f"})
    model = Classifier(classifier=kind, epochs=2, precision="fp32", **tiny)
    model.fit(events["body"], events["mood"], appraisal=appraisals)
    model.save(tmp_path / "model")
    (tmp_path / "text.txt").write_text("a happy dog\n")
    record = command("predict", tmp_path / "model", tmp_path / "text.txt", precision="fp32")
    with ThreadPoolExecutor(4) as pool:
        for chances in pool.map(model.predict_proba, [["a happy dog"]] * 8):
            assert chances[0] == pytest.approx(list(record["scores"].values()), abs=1e-5)
    found = model.predict_appraisals(["a happy dog"]).iloc[0].to_dict()
    assert found == pytest.approx(record["appraisal"]["scores"], abs=1e-5)

    (tmp_path / "model/python.json").unlink()
    assert Classifier.load(tmp_path / "model").predict(["a happy dog"]) == [record["label"]]


def test_saving_replaces_only_a_model_and_only_when_asked(events, tmp_path):
    held = events["body"][:30], events["mood"][:30]
    model = Classifier(**LINEAR).fit(events["body"][30:], events["mood"][30:], validation=held)
    assert model.result_["validation_rows"] == 30
    model.save(tmp_path / "model")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        model.save(tmp_path / "model")
    with pytest.raises(FileExistsError, match="something else"):
        model.save(tmp_path, overwrite=True)
    model.save(tmp_path / "model", overwrite=True)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    (tmp_path / "model/python.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="another version"):
        Classifier.load(tmp_path / "model")


def test_misuse_is_explained(events):
    model = Classifier(**LINEAR)
    for method in model.predict, TopicModel().predict:
        with pytest.raises(NotFittedError):
            method(PROBES)
    with pytest.raises(InputError, match="150 texts, but 2 labels"):
        model.fit(events["body"], [0, 1])
    with pytest.raises(InputError, match="set `text` to one of"):
        model.fit(events, events["mood"])
    with pytest.raises(InputError, match="pass it to fit"):
        Classifier(group="author")
    model.fit(events["body"], events["mood"])
    for texts, message in ("happy", "in a list"), (["a\0b"], "NUL"), (["\ud800"], "not UTF-8"):
        with pytest.raises(InputError, match=message):
            model.predict(texts)


def test_topics_of_own_embeddings(events, tmp_path):
    centres = pd.get_dummies(events["place"]).to_numpy(float)
    points = np.c_[centres, np.zeros((150, 5))] + np.random.default_rng(1).normal(0, 0.05, (150, 8))
    texts = [None, *events["body"][1:]]
    fitted = TopicModel(topics=3, threads=1).fit(texts, embeddings=points)
    assert fitted.labels_[0] == -1
    assert adjusted_rand_score(fitted.labels_[1:], events["place"][1:]) > 0.9
    fitted.save(tmp_path / "topics")
    for model in pickle.loads(pickle.dumps(fitted)), TopicModel.load(tmp_path / "topics"):
        found = model.predict(["new", "", "other"], embeddings=points[1:4])
        assert found.tolist() == [fitted.labels_[1], -1, fitted.labels_[3]]
        assert model.topics_.equals(fitted.topics_)


@pytest.mark.parametrize("kind", ["lda", "embedding"])
def test_transformers_work_in_pipelines(kind, events, tiny):
    topics = TopicModel(topic_model=kind, topics=3, stop_words=["dog"], **tiny)
    features = make_column_transformer((topics, "body"), (Encoder(**tiny), "body"))
    pipeline = make_pipeline(features, LogisticRegression(C=100)).fit(events, events["place"])
    assert pipeline.score(events, events["place"]) > 0.9
    assert pipeline.predict(events[:1]).shape == (1,)
    fitted = features.named_transformers_["topicmodel"]
    assert np.array_equal(fitted.predict(events["body"]), fitted.labels_)
    assert "dog" not in fitted.topics_["words"].sum()
    assert len(features.get_feature_names_out()) == features.transform(events).shape[1]
