// Draws the page of a transfer.

const result = JSON.parse(byId("data").textContent);
const methods = Object.entries(result.methods);
const fixes = methods.slice(1);
const names = result.corpora.map((corpus) => corpus.name);
const withBounds = (found, format) => [format(found.value), el("small", ` (${bounds(found)})`)];

function drawAnswer() {
  const plot = intervalPlots(
    fixes.map(([, fix]) => fix.gain),
    result.margin,
  );
  const row = ([, method]) => [
    method.title,
    withBounds(method.micro_f1, fixed),
    fixed(method.macro_f1),
    method.gain ? withBounds(method.gain, signed) : "",
    el("td.plot", method.gain && plot(method.gain)),
  ];
  const constant = ["constant answer", fixed(result.constant_f1), fixed(result.constant_macro_f1), "", ""];
  const headings = ["Mean over pairs", "Micro-F1", "Macro-F1", "Gain", ""];
  return [
    fixes.length
      ? fixes.map(([, fix]) => el("p.lead", el("b", `With ${fix.title}: `), fix.answer))
      : el("p.lead", "No fix was tried; name one with --methods."),
    table("Mean over pairs", headings, [...methods.map(row), constant]),
    note("Classifier: ", isolated(result.model), `, with ${counted(result.repeats, "seed")}.`),
    result.caveats.map((caveat) => el("p.callout", caveat)),
  ];
}

/** Colours each pair by a difference; `full` points of it give the strongest colour. */
function pairMap(name, full, textOf, differenceOf) {
  const cellAt = (row, column) => {
    const pair = result.pairs.find((p) => p.train === names[row] && p.test === names[column]);
    if (!pair?.methods) return { text: pair ? "–" : "", strength: 0, description: pair?.skipped };
    const difference = differenceOf(pair);
    return {
      text: textOf(pair),
      strength: -difference.value / full,
      description: `${pair.train} to ${pair.test}: ${signed(difference.value)} (${bounds(difference)})`,
      marked: difference.low > 0 || difference.high < 0,
    };
  };
  const [rowHeads, columnHeads] = [names.map(isolated), names.map(isolated)];
  const corner = "tested on →\ntrained on ↓";
  const map = heatMap({ name, corner, rowHeads, columnHeads, upright: true, cellAt });
  return captioned(name, map);
}

function drawMaps() {
  const scores = ([key, { title }]) =>
    pairMap(
      `Micro-F1 with ${title}`,
      50,
      (pair) => fixed(pair.methods[key].micro_f1.value),
      (pair) => pair.methods[key].over_constant,
    );
  const gains = ([key, { title }]) =>
    pairMap(
      `The gain of ${title}`,
      5,
      (pair) => signed(pair.methods[key].gain.value),
      (pair) => pair.methods[key].gain,
    );
  return el("div.matrices.roomy", methods.map(scores), fixes.map(gains));
}

function drawPairs() {
  const row = (pair) => [
    [isolated(pair.train), " → ", isolated(pair.test), el("small.left", joined(pair.labels.map(isolated), ", "))],
    count(pair.train_rows),
    count(pair.shared_rows),
    count(pair.test_rows),
    fixed(pair.constant_f1),
    withBounds(pair.methods.baseline.micro_f1, fixed),
    ...fixes.map(([key]) => withBounds(pair.methods[key].gain, signed)),
  ];
  const headings = ["Pair, and its labels", "Trained on", "Left out as shared", "Tested", "Constant", "No fix"];
  const gains = fixes.map(([key]) => `Gain of ${key}`);
  return table("Pairs", [...headings, ...gains], result.pairs.filter((pair) => !pair.skipped).map(row));
}

function drawCorpora() {
  const row = ({ name, task, rows, topics }) => [
    isolated(name),
    count(rows),
    task === "multi" ? "several" : "one",
    el("td.words", joined((topics ?? []).map((topic) => isolated(topic.name)), " · ")),
  ];
  const headings = ["Corpus", "Rows", "Labels in a row", leftHeading("Topics")];
  return table("Corpora", headings, result.corpora.map(row));
}

add(byId("answer"), drawAnswer());
add(byId("maps"), drawMaps());
add(byId("pairs"), drawPairs());
add(byId("corpora"), drawCorpora());
