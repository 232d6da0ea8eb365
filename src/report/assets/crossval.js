// Draws the page of a cross-validation. A function that has nothing to show returns null.

const result = JSON.parse(byId("data").textContent);
const tasks = Object.entries(result.tasks);
const isRated = (card) => card.task === "rating";
const digitsOf = (card) => (isRated(card) ? 3 : 1);
const MOST_MATRIX_LABELS = 30;

function range({ low, high }, digits) {
  return low == null ? "–" : `${fixed(low, digits)} to ${fixed(high, digits)}`;
}

function taskTable(entries) {
  if (!entries.length) return null;
  const [, first] = entries[0];
  const digits = digitsOf(first);
  const constant = isRated(first) ? first.constant_rmse : first.constant_f1;
  const axis = axisOver([constant, ...entries.flatMap(([, card]) => Object.values(card.interval))]);
  const published = entries.some(([, card]) => card.published_f1);
  const row = ([name, card]) => [
    [el("b", name), " ", card.upper_bound && badge("upper bound"), el("small.left", card.description)],
    fixed(card.interval.value, digits),
    range(card.interval, digits),
    el(
      "td.plot",
      el(
        "div.axis",
        { "aria-hidden": true },
        mark("zero", axis, constant),
        mark("range", axis, card.interval.low, card.interval.high),
        mark(card.upper_bound ? "dot.hollow" : "dot", axis, card.interval.value),
      ),
    ),
    ...(published ? [fixed(card.published_f1, 0)] : []),
  ];
  const headings = ["Task", isRated(first) ? "RMSE" : "Micro-F1", "95% interval", ""];
  return [
    table("Scores", published ? [...headings, "Paper"] : headings, entries.map(row)),
    note(`The upright line is the best constant answer, ${fixed(constant, digits)}.`),
  ];
}

function comparisonTable() {
  if (!result.comparisons.length) return null;
  const plot = intervalPlots(result.comparisons, 0);
  const row = (pair) => {
    const digits = digitsOf(result.tasks[pair.task]);
    return [
      [el("b", pair.task), ` against ${pair.against}`],
      signed(pair.value, digits),
      range(pair, digits),
      el("td.plot", plot(pair)),
      pair.p_holm != null && pair.p_holm < 0.001 ? "< 0.001" : fixed(pair.p_holm, 3),
    ];
  };
  const headings = ["Tasks", "Difference", "95% interval", "", "p (Holm)"];
  return [
    el("h3", "Paired differences"),
    table("Paired differences", headings, result.comparisons.map(row)),
    note(
      "All tasks have the same folds. Intervals and tests allow for folds that share training " +
        "rows (the corrected resampled t-test), and p allows for the number of tests.",
    ),
  ];
}

function drawScores() {
  const rounds = result.repeats > 1 ? `${result.repeats} × ` : "";
  const warnings = tasks.map(([name, card]) => [
    card.upper_bound && note(`The ${name} is told the true label, so no model can be built from it.`),
    card.collapsed_folds > 0 &&
      el("p.callout", `In ${counted(card.collapsed_folds, "fold")}, ${name} gave every text one answer.`),
  ]);
  return [
    el("h1", `${rounds}${result.folds.length / result.repeats}-fold cross-validation`),
    el("p.lead", `${counted(result.rows, "row")}. Classifier: `, isolated(result.model), "."),
    taskTable(tasks.filter(([name]) => name !== "appraisal")),
    taskTable(tasks.filter(([name]) => name === "appraisal")),
    warnings,
    comparisonTable(),
  ];
}

function labelTable(title, columns) {
  if (!columns.length) return null;
  const rated = isRated(columns[0][1]);
  const cell = (scores) =>
    rated
      ? [el("b", fixed(scores.rmse, 3)), el("small", ` r ${fixed(scores.r, 2)}`)]
      : [el("b", fixed(scores.f1, 0)), el("small", ` ${fixed(scores.precision, 0)} / ${fixed(scores.recall, 0)}`)];
  const rows = Object.keys(columns[0][1].labels).map((label) => [
    isolated(label),
    ...columns.map(([, card]) => cell(card.labels[label])),
  ]);
  return [
    el("h3", title, el("small", rated ? ": RMSE, and Pearson's r" : ": F1, and precision / recall")),
    table(title, ["", ...columns.map(([name]) => name)], rows),
  ];
}

function drawLabels() {
  const appraised = [
    ["appraisal", result.tasks.appraisal ?? (result.tasks.pipeline ?? result.tasks["pipeline-predicted"])?.appraisal],
    ["multitask", (result.tasks.multitask ?? result.tasks.joint)?.appraisal],
  ];
  return [
    labelTable("Labels", tasks.filter(([name]) => name !== "appraisal")),
    labelTable("Appraisals", appraised.filter(([, card]) => card)),
  ];
}

function confusionMatrix([name, { confusion }]) {
  const { labels, counts } = confusion;
  const totals = counts.map((row) => row.reduce((sum, cell) => sum + cell));
  const cellAt = (row, column) => {
    const share = counts[row][column] / (totals[row] || 1);
    return {
      text: counts[row][column] ? fixed(100 * share, 0) : "",
      strength: row === column ? -share : 2 * share,
      description: `${labels[row]}, answered ${labels[column]}: ${count(counts[row][column])}`,
      marked: row === column,
    };
  };
  const [rowHeads, columnHeads] = [labels.map(isolated), labels.map(isolated)];
  const corner = "answer →\ntruth ↓";
  return captioned(name, heatMap({ name, corner, rowHeads, columnHeads, upright: true, cellAt }));
}

function drawConfusion() {
  const shown = tasks.filter(([, card]) => card.confusion?.labels.length <= MOST_MATRIX_LABELS);
  return shown.length ? el("div.matrices", shown.map(confusionMatrix)) : null;
}

function drawProfiles() {
  if (!result.profiles) return null;
  const { labels, appraisals, low, high, means } = result.profiles;
  const profile = ([source, values]) => {
    const name = source === "gold" ? "Annotated" : `Predicted by ${source}`;
    const cellAt = (row, column) => ({
      text: fixed(values[row][column], high - low > 1 ? 1 : 2).replace(/^0\./, "."),
      strength: values[row][column] == null ? 0 : (2 * (values[row][column] - low)) / (high - low) - 1,
      description: `${labels[row]}, ${appraisals[column]}`,
    });
    const [rowHeads, columnHeads] = [labels.map(isolated), appraisals.map(isolated)];
    return captioned(name, heatMap({ name, rowHeads, columnHeads, upright: true, cellAt }));
  };
  return el("div.matrices", Object.entries(means).map(profile));
}

/** Names the appraisals that are present or mistaken; of ratings, only the mistaken ones. */
function appraisalsOf({ appraisals, mistaken }) {
  const { low, high, appraisals: names } = result.profiles;
  const binary = low === 0 && high === 1 && appraisals.every(Number.isInteger);
  const items = appraisals.flatMap((value, i) => {
    if (!mistaken[i] && !(binary && value)) return [];
    const words = binary ? [value ? "" : "no ", isolated(names[i])] : [isolated(names[i]), ` ${fixed(value)}`];
    return [mistaken[i] ? el("span.wrong", words, "*") : el("span", words)];
  });
  return el("td.words", joined(items, ", "));
}

function drawExamples() {
  const groups = Object.values(result.examples ?? {});
  if (!groups.length) return null;
  const row = (example) => [
    example.row,
    el("td.words", isolated(example.text)),
    isolated(example.label),
    el(example.answer === example.label ? "td" : "td.wrong", isolated(example.answer)),
    appraisalsOf(example),
  ];
  const headings = ["Row", leftHeading("Text"), "Label", "Answer", leftHeading("Appraisals (* wrong)")];
  return groups.map(({ description, percent: share, texts }) =>
    folded(`${description}: ${fixed(share)}% of answers`, table(description, headings, texts.map(row))),
  );
}

const SECTIONS = {
  scores: drawScores,
  labels: drawLabels,
  confusion: drawConfusion,
  profiles: drawProfiles,
  examples: drawExamples,
};

for (const [id, draw] of Object.entries(SECTIONS)) {
  const content = draw();
  if (!content) continue;
  add(byId(id), content).hidden = false;
  add(document.querySelector("nav"), el("a", { href: `#${id}` }, byId(id).dataset.title));
}
