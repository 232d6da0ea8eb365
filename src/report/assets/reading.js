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
      [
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
    el("h3", "The labels, and how the classifier does on each"),
    labelTable(),
  );
}
