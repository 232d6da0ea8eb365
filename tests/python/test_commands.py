"""The commands as functions: data in, results out, errors, progress and Ctrl-C."""

import io
import os
import pickle
import signal
import sys
import threading
import weakref

import emotopic
import numpy as np
import pandas as pd
import pytest
from emotopic import _workers

COLUMNS = {"text": "body", "label": "mood"}
QUICK = {"topic": "place", "methods": "baseline", "epochs": 2}


def test_an_audit_of_a_frame_is_the_commands_audit_of_its_file(events, tiny, command, tmp_path):
    events.loc[events.index[3], "body"] = None
    events.to_csv(tmp_path / "events.csv", index=False)
    options = {**COLUMNS, **QUICK, **tiny}
    expected = command("audit", tmp_path / "events.csv", output=tmp_path / "out", **options)
    result = emotopic.audit(events, **options)
    for member in "association", "methods", "topics", "rows":
        assert result[member] == expected[member]
    assert result["data"] == "DataFrame"
    assert result.findings.loc["association", "verdict"] == expected["association"]["verdict"]
    assert result.methods.loc["baseline", "plain"] == expected["methods"]["baseline"]["plain"]
    kept = events.dropna()
    assert result.counts.to_dict() == pd.crosstab(kept["place"], kept["mood"]).to_dict()
    assert result.npmi.shape == result.matrix().shape == (3, 3)
    assert result.topics["size"].sum() == len(kept)
    assert "emotopic-" not in repr(result)
    assert any("line 4 (no text)" in note for note in result.notes)

    pickle.loads(pickle.dumps(result)).save(tmp_path / "saved")
    assert (tmp_path / "saved/report.html").read_text() == result.report
    assert emotopic.table(tmp_path / "saved", tmp_path / "out", result).summary.count("\n") >= 4
    assert any(name.endswith(".pdf") for name in emotopic.export(result).files)


def test_a_note_says_which_topics_were_held_out(events, tiny):
    result = emotopic.audit(events, **COLUMNS, **QUICK, **tiny, held_out=2)
    assert result.matrix().shape == (2, 2)
    assert any("among the 2 largest" in caveat for caveat in result["caveats"])


def test_the_notebook_gets_the_report_with_texts_as_text(events, tiny):
    events["body"] += ' "></iframe><script>alert(1)</script>'
    page = emotopic.audit(events, **COLUMNS, **QUICK, **tiny)._repr_html_()
    assert page.count("<") == 4 and "Topic bias in DataFrame" in page


def as_polars(frame, _folder):
    return pytest.importorskip("polars").DataFrame(frame.to_dict("list"))


def as_dataset(frame, _folder):
    datasets = pytest.importorskip("datasets")
    dataset = datasets.Dataset.from_dict(frame.to_dict("list"))
    return dataset.class_encode_column("mood").shuffle(seed=1)


def as_parquet(frame, folder):
    pytest.importorskip("pyarrow")
    frame.to_parquet(folder / "events.parquet")
    return folder / "events.parquet"


def as_spss(frame, folder):
    codes, names = pd.factorize(frame["mood"])
    labels = {"mood": dict(enumerate(names))}
    path = folder / "events.sav"
    writer = pytest.importorskip("pyreadstat").write_sav
    writer(frame.assign(mood=codes), str(path), variable_value_labels=labels)
    return path


def as_stata(frame, folder):
    frame.astype({"mood": "category"}).to_stata(folder / "events.dta", version=118)
    return str(folder / "events.dta")


FORMS = {
    "polars": as_polars,
    "lazy polars": lambda frame, folder: as_polars(frame, folder).lazy(),
    "dataset": as_dataset,
    "parquet": as_parquet,
    "spss": as_spss,
    "stata": as_stata,
    "columns": lambda frame, _: frame.to_dict("list"),
    "records": lambda frame, _: frame.to_dict("records"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_kind_of_table_gives_the_same_findings(form, events, tiny, tmp_path):
    events["body"] += ' Grüße, "日本語"\n\\'
    options = {**COLUMNS, **QUICK, **tiny, "held_out": 0}
    expected = emotopic.audit(events, **options)
    result = emotopic.audit(FORMS[form](events, tmp_path), **options)
    for member in "association", "methods", "topics", "labels":
        assert result[member] == expected[member]


def test_columns_come_by_name_or_by_value(events):
    counts = events["mood"].value_counts().to_dict()
    texts, moods = list(events["body"]), events["mood"]
    ticks = pd.get_dummies(moods).rename(columns={"joy": "joy, glee"})
    assert emotopic.inspect(texts, label=list(moods))["labels"] == counts
    assert emotopic.inspect(events, text="body", label=moods)["labels"] == counts
    assert emotopic.inspect(events.join(ticks), label=ticks.columns)["task"] == "multi"
    assert emotopic.inspect(texts, label=ticks.to_numpy())["task"] == "multi"
    assert emotopic.inspect(pd.DataFrame(zip(texts, moods, strict=True)), label=1)["rows"] == 150
    with pytest.raises(emotopic.InputError, match="149 values, but the data has 150 rows"):
        emotopic.inspect(texts, label=moods[1:])


def test_labels_that_are_also_names_of_columns_are_values(events):
    frame = events.join(pd.get_dummies(events["mood"]))
    assert emotopic.inspect(frame, label=list(events["mood"]))["task"] == "single"


def test_columns_that_are_not_named_may_hold_anything(events):
    odd = events.assign(image=b"\xff\xd8", note="a\0b", hash=2**70)
    odd = pd.concat([odd, odd["note"]], axis=1)
    for label in "mood", ["mood"], odd["mood"]:
        assert emotopic.inspect(odd, text="body", label=label)["rows"] == 150


def test_values_in_another_order_are_not_matched_silently(events):
    moods = events["mood"].sort_values()
    with pytest.raises(emotopic.InputError, match="another order"):
        emotopic.inspect(events, text="body", label=moods)
    for values in moods.loc[events.index], moods.set_axis(events.index), list(moods):
        assert emotopic.inspect(events, text="body", label=values)["rows"] == 150


def test_a_tilde_is_the_home_folder(events, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    events.to_csv("~/events.csv", index=False)
    result = emotopic.split("~/events.csv", **COLUMNS, kind="by-label", output="~/parts")
    result.save("~/copy")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "events.csv", "parts"]
    assert len(result.table("train")) > 100


def test_slurm_is_not_given_a_folder_that_only_this_process_has(events, tmp_path):
    topics = emotopic.TopicModel(topic_model="lda", topics=3, quiet=True).fit(events["body"])
    with pytest.raises(emotopic.InputError, match="`topic_model` from memory"):
        emotopic.audit(events, topic_model=topics, on="slurm", output=tmp_path / "out")


def test_embeddings_line_up_with_the_rows(tiny, tmp_path):
    texts = [None, "a dog", "", np.nan, "a car", " a dog ", "  "]
    vectors = emotopic.embed(texts, **tiny)
    assert vectors.dtype == np.float32
    assert np.isnan(vectors).all(axis=1).tolist() == [True, False, True, True, False, False, True]
    assert np.array_equal(vectors[[1, 4, 5]], emotopic.embed(["a dog", "a car", "a dog"], **tiny))
    assert np.array_equal(vectors, emotopic.Encoder(**tiny).transform(texts), equal_nan=True)
    pd.DataFrame({"id": range(7), "text": texts}).to_csv(tmp_path / "texts.csv", index=False)
    from_file = emotopic.embed(tmp_path / "texts.csv", output=tmp_path / "out.npy", **tiny)
    assert np.array_equal(vectors, from_file, equal_nan=True)


def test_records_and_tables_take_the_index_of_the_data(events, tiny, tmp_path):
    emotopic.train(events, **COLUMNS, classifier="linear", output=tmp_path / "model", quiet=True)
    gaps = events.index[[0, 7, -1]]
    events.loc[gaps, "body"] = None
    answers = emotopic.predict(tmp_path / "model", events).records["label"]
    assert answers[gaps].isna().all()
    assert answers.drop(gaps).to_dict() == events["mood"].drop(gaps).to_dict()
    result = emotopic.topics(events, text="body", topic="place", **tiny)
    topics = result.table("assignments.csv")["topic"]
    assert topics[gaps].isna().all()
    names = topics.drop(gaps).map(result.frame("topics")["name"])
    assert names.to_dict() == events["place"].drop(gaps).to_dict()


def test_any_models_answers_are_audited(events, tiny, tmp_path):
    model = emotopic.Classifier(classifier="linear", quiet=True).fit(events["body"], events["mood"])
    options = {**COLUMNS, "topic": "place", "topic_encoder": tiny["encoder"], "quiet": True}
    events.iloc[2, 0] = None
    events.to_csv(tmp_path / "events.csv", index=False)
    answers = model.predict(events["body"])
    results = [
        emotopic.audit(events, predictions=answers, **options),
        emotopic.audit(tmp_path / "events.csv", predictions=answers, **options),
        emotopic.audit(events, model=model, **options),
    ]
    for result in results:
        assert result.methods.loc["baseline", "plain"] == 100
        assert len(result.findings) == 3 and result.matrix().empty
    assert not emotopic.audit(events, model=model, against=results[2], **options)["gate"]["tripped"]


def test_repaired_data_keeps_its_index_and_types(events):
    events = events.assign(day=pd.Timestamp("2020-01-01"), small=1e-20).astype({"mood": "category"})
    events.iloc[4] = events.iloc[9]
    events.iloc[7, 0] = None
    options = {**COLUMNS, "topic": "place", "quiet": True}
    result = emotopic.split(events, **options)
    parts = [result.table(name) for name in ("train", "validation", "test", "left-out")]
    pd.testing.assert_frame_equal(pd.concat(parts).sort_index(), events.sort_index())
    assert set(result.table("assignments").loc[parts[0].index, "part"]) == {"train"}

    weighted = emotopic.rebalance(events, **options).table("rebalance")
    pd.testing.assert_frame_equal(weighted.drop(columns="weight"), events)
    assert weighted.index[weighted["weight"] == 0].tolist() == [events.index[7]]
    drawn = emotopic.rebalance(events, **options, mode="resample").table("rebalance")
    pd.testing.assert_frame_equal(drawn, events.loc[drawn.index])
    assert drawn.index.has_duplicates


def test_several_tables_go_to_one_command(events):
    first = events[["body", "mood"]]
    assert "1.00" in emotopic.agreement(first, first.copy(), **COLUMNS).summary


def test_every_command_is_a_documented_function():
    assert {"audit", "crossval", "corpus", "Classifier"} <= set(dir(emotopic))
    assert "lambda_ : X, default 0.1" in emotopic.crossval.__doc__
    assert "isear" in emotopic.corpus("list").summary
    assert emotopic.__version__.count(".") == 2
    assert not hasattr(emotopic, "adit")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": "bdy"}, 'DataFrame: `text`: there is no column "bdy"; did you mean "body"'),
        ({"label_typ": "multi"}, "did you mean `label_type`"),
        ({"label": ["mood", "plce"]}, 'did you mean "place"'),
        ({"seed": -1}, "`seed` takes a whole number"),
        ({"text": "\x1b[2J--x"}, r'no column "\[2J--x"'),
        ({"text": "body\0"}, "NUL"),
    ],
)
def test_bad_input_raises_with_the_remedy(events, options, message):
    with pytest.raises(ValueError, match=message):
        emotopic.inspect(events, **options)


def test_other_failures_raise(events, tmp_path):
    (tmp_path / "bad.dta").write_text("text,label\n")
    for data in tmp_path / "bad.dta", tmp_path / "absent.csv", events[:0], ["\ud800"]:
        with pytest.raises(emotopic.InputError):
            emotopic.inspect(data)
    with pytest.raises(TypeError):
        emotopic.inspect(events, events)
    with pytest.raises(emotopic.InputError, match='did you mean "audit"'):
        emotopic.run("adit", events)


class Terminal(io.StringIO):
    """Presses Ctrl-C as soon as it shows a bar."""

    pressed = False

    def isatty(self):
        return True

    def write(self, text):
        written = super().write(text)  # first, since on a busy machine the signal may come at once
        if "%" in text and not self.pressed:
            self.pressed = True
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        return written


def test_progress_shows_and_ctrl_c_stops_the_job(events, tiny, monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    endless = {**tiny, "quiet": False, "epochs": 1000, "batch_size": 1}
    with pytest.raises(KeyboardInterrupt):
        emotopic.train(pd.concat([events] * 20), label="mood", **endless)
    assert "Using `text` body" in sys.stderr.getvalue() and " left" in sys.stderr.getvalue()
    assert "A rerun with the same `output` goes on" in sys.stderr.getvalue()
    assert len(_workers._idle) == working_threads()


def working_threads():
    return sum(thread.name == "emotopic" for thread in threading.enumerate())


def test_calls_share_a_thread_that_keeps_no_model_alive(tiny):
    encoder = emotopic.Encoder(**tiny)
    encoder.transform(["a dog"])
    before = working_threads()
    for _ in range(5):
        encoder.transform(["a dog"])
    assert working_threads() == before
    freed = threading.Event()
    weakref.finalize(encoder._loaded[-1], freed.set)
    del encoder
    assert freed.wait(10)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_process_may_fork_after_a_call(tiny):
    encoder = emotopic.Encoder(**{**tiny, "threads": 2})
    texts = [f"a dog {number}" for number in range(300)]
    before = encoder.transform(texts)
    child = os.fork()
    if child == 0:
        signal.alarm(60)
        os._exit(int(abs(encoder.transform(texts) - before).max() > 1e-2))
    assert os.waitpid(child, 0)[1] == 0
