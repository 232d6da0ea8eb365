// How the data was read and tested.

const TASKS = {
  single: "One label a text",
  multi: "Any number of labels a text",
  rating: "Ratings",
};

function droppedRows() {
  if (!result.dropped) return "None";
  const listed = result.dropped_rows ?? [];
  return [
    counted(result.dropped, "row"),
    listed.length > 0 &&
      folded(
        listed.length < result.dropped ? `The first ${count(listed.length)}` : "Which",
        el("p", listed.map(({ line, reason }) => `line ${line}: ${reason}`).join("; ")),
      ),
  ];
}

const FAULTS = {
  empty: "Empty",
  several_labels: "More than one label",
  off_scale: "Off the scale",
  unknown: "Not among the labels",
  missing: "No answer for the row",
};

function givenAnswers({ usable, tidied, unusable, matched_by }) {
  return (
    `Nothing was trained. ${counted(usable, "answer")} used` +
    (tidied ? `, ${count(tidied)} of them after tidying case, quotes or punctuation, or renaming` : "") +
    (unusable ? `; ${count(unusable)} could not be used.` : ".") +
    (matched_by ? ` They were matched to the rows by ${matched_by}.` : "")
  );
}

function unusableAnswers({ unusable, unusable_answers: kinds }) {
  const cellsOf = (kind) => [
    kind.answer ? el("bdi", kind.answer) : el("em", "none"),
    el("td.words", FAULTS[kind.reason]),
    count(kind.count),
    el("td.words", rowNumbers(kind.rows, kind.count)),
  ];
  const headings = ["Answer", leftHeading("Why"), "Rows", leftHeading("Where")];
  const unlisted = unusable - kinds.reduce((sum, kind) => sum + kind.count, 0);
  return [
    el("h3", "Answers that could not be used"),
    el(
      "p",
      "Their rows are left out of the scores and of reliance. If one is a label by another name, pass ",
      el("code", "--rename-answers ANSWER=LABEL"),
      ".",
    ),
    shortTable("Unusable answers", headings, kinds, cellsOf, CELLS_SHOWN),
    unlisted > 0 && note(`${counted(unlisted, "more row")}, with rarer answers.`),
  ];
}

function labelTable() {
  const columns = isRating
    ? [
        ["RMSE", "rmse", 2],
        ["Correlation", "r", 2],
      ]
    : [
        ["Precision", "precision"],
        ["Recall", "recall"],
        ["F1", "f1"],
      ];
  const list = labels.map((label, i) => [
    link(
      (opener) =>
        showTexts(opener, {
          title: el("bdi", labelCaption(i)),
          list: rows.filter((row) => hasLabel(row, i)),
          total: label.count,
          label: i,
        }),
      labelName(i),
    ),
    count(label.count),
    meanOf(label.mean),
    ...columns.map(([, field, digits]) => fixed(baseline.per_label[i]?.[field], digits)),
  ]);
  const headings = isRating
    ? ["Rating", "Rows above the mean", "Mean"]
    : ["Label", "Rows", "Share"];
  return table("Labels", [...headings, ...columns.map(([title]) => title)], list);
}

function drawReading(section) {
  const { plan } = result;
  const columns = Object.entries(result.columns ?? {}).filter(([, name]) => name);
  const constant = result.constant_answer.map((part) => el("bdi", isRating ? fixed(part) : part));
  add(
    section,
    facts([
      ["File", el("bdi", result.data)],
      columns.length > 0 && [
        "Columns",
        joined(
          columns.map(([role, name]) => [`${role}: `, el("code", name.replaceAll(",", ", "))]),
          "; ",
        ),
      ],
      ["Task", TASKS[result.task]],
      [
        "Rows",
        `${count(result.rows)}, with ${counted(result.distinct_texts, "different text")}. ` +
          (result.units < result.rows
            ? "Rows that share a text or a group stay on one side of every split; " +
              `they form ${counted(result.units, "set")}. `
            : "") +
          "Row numbers count from 1, without the header.",
      ],
      ["Dropped", droppedRows()],
      [
        "Cut short",
        result.truncated
          ? `${counted(result.truncated, "text")}, too long for the encoder`
          : "None",
      ],
      isSample && [
        "On this page",
        `A random ${count(rows.length)} of the rows. The numbers use all` +
          (result.sample ? `, and those about classifiers ${count(result.sample.rows)}.` : "."),
      ],
      [
        "Topics",
        result.topic_source === "given"
          ? "Given with the data"
          : (result.saved_topics ? "From a saved model, found by " : "Found by ") +
            (result.topic_model === "lda" ? "LDA" : "clustering the texts' embeddings"),
      ],
      [
        "Score",
        isRating
          ? "Variance explained (R²), in points; below 0 is worse than the mean"
          : `${result.score}, in points from 0 to 100`,
      ],
      ["Classifier", result.classifier.description],
      ["Constant answer", constant.length ? joined(constant, ", ") : "No label"],
      result.predictions ? ["Answers", givenAnswers(result.predictions)] : [
        "Testing",
        `${plan.folds_run} of ${counted(plan.folds, "fold")}, ` +
          `${counted(plan.controls, "control shuffle")}, ${counted(plan.fits, "fit")}. ` +
          `${counted(plan.tested_rows, "row")} scored, ` +
          "each by classifiers that were not trained on it.",
      ],
      [
        "Settings",
        `Seed ${result.seed}, margin ${result.margin} points, emotopic ${result.version}`,
      ],
    ]),
    result.predictions?.unusable > 0 && unusableAnswers(result.predictions),
    el("h3", "The labels, and how the classifier does on each"),
    labelTable(),
  );
}
