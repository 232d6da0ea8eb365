// The unseen-topic gap: its sum, each topic's part, and the held-out by tested-on matrices.

// The loss, in points, that gets the full colour.
const STRONG_LOSS = 20;

const figureTile = (value, caption, ...more) =>
  el("div.tile", el("b", fixed(value)), el("span", caption), more);

function gapSum(method) {
  const sign = (text) => el("span.sign", text);
  return el(
    "div.tiles",
    figureTile(method.in_topic, "topic seen"),
    sign("−"),
    figureTile(method.cross_topic, "topic unseen"),
    sign("−"),
    figureTile(method.control_gap, "lost in the control"),
    sign("="),
    figureTile(method.excess_gap.value, "due to the topic", badge(method.excess_gap.verdict)),
  );
}

function showMatrixCell(opener, name, without, testedOn) {
  const method = result.methods[name];
  const own = without === testedOn;
  const model = own ? UNSEEN : WITHOUT + without;
  showTexts(opener, {
    title: [
      topicTag(heldOut[testedOn]),
      own ? " when it was left out" : [" when ", topicTag(heldOut[without]), " was left out"],
    ],
    about:
      `The score here is ${fixed(method.matrix[without][testedOn])}. ` +
      `Classifiers that saw this topic average ${fixed(method.by_topic[testedOn].in_topic)}. ` +
      `Method: ${methodTitle(name)}.`,
    list: rowsOfTopic(heldOut[testedOn]).filter((row) => answerOf(row, name, model)),
    total: method.by_topic[testedOn].rows,
    oneTopic: true,
    columns: [
      { title: "Trained on all", method: name, model: SEEN },
      { title: `Without topic ${heldOut[without]}`, method: name, model },
    ],
  });
}

function gapsByTopic(name) {
  const parts = result.methods[name].by_topic;
  const axis = axisOver(parts.flatMap((part) => [part.in_topic, part.cross_topic]));
  const key = el("span.left", el("i.key.hollow"), "unseen ", el("i.key"), "seen");
  const list = parts.map((part, i) => [
    link((opener) => showMatrixCell(opener, name, i, i), topicTag(part.topic)),
    el(
      "td.plot",
      el(
        "div.axis",
        { "aria-hidden": true },
        mark("range", axis, part.cross_topic, part.in_topic),
        mark("dot.hollow", axis, part.cross_topic),
        mark("dot", axis, part.in_topic),
      ),
    ),
    fixed(part.in_topic),
    fixed(part.cross_topic),
    el("b", fixed(part.gap)),
    fixed(part.control_gap),
    fixed(part.constant),
  ]);
  return table(
    "The gap by topic",
    ["Topic", key, "Seen", "Unseen", "Gap", "Control's gap", "Constant answer"],
    list,
  );
}

/** `usual(column)` is the column's score with its topic seen, against which cells are coloured. */
function matrixFigure({ title, noun, scores, rowHeads, usual, open }) {
  if (!scores.length) return null;
  return el(
    "figure",
    el("figcaption", title),
    heatMap({
      name: title,
      corner: "Left out ↓  Tested on →",
      rowHeads,
      columnHeads: heldOut.map((id) => el("span", { title: topicName(id) }, id)),
      cellAt: (row, column) => ({
        text: fixed(scores[row][column], 0),
        strength:
          scores[row][column] == null ? 0 : (usual(column) - scores[row][column]) / STRONG_LOSS,
        marked: row === column,
        description:
          `Trained without ${noun(heldOut[row])}, tested on ${noun(heldOut[column])}: ` +
          fixed(scores[row][column]),
        open: open && ((opener) => open(opener, row, column)),
      }),
    }),
  );
}

function matrices(name) {
  const method = result.methods[name];
  return el(
    "div.matrices",
    matrixFigure({
      title: "Real topics",
      noun: topicName,
      scores: method.matrix,
      rowHeads: heldOut.map(topicTag),
      usual: (i) => method.by_topic[i].in_topic,
      open: (opener, without, testedOn) => showMatrixCell(opener, name, without, testedOn),
    }),
    matrixFigure({
      title: "Control: random texts with each topic's size and label mix",
      noun: (id) => `the stand-in for ${topicName(id)}`,
      scores: method.control_matrix,
      rowHeads: heldOut.map((id) => `like ${id}`),
      usual: (i) => method.control_matrix[i][i] + method.by_topic[i].control_gap,
    }),
  );
}

function drawGap(section) {
  if (result.predictions) return add(section, note(baseline.excess_gap.explanation));
  if (!baseline.matrix.length)
    return add(section, note("This needs at least two topics that are large enough to leave out."));
  const holder = el("div");
  const draw = (name) =>
    fill(
      holder,
      gapSum(result.methods[name]),
      note(
        `Scores are ${result.score}, averaged over topics and rounded. One topic's gap is much ` +
          "noisier than the average.",
      ),
      gapsByTopic(name),
      feelingsNote(),
      el("h3", "Every topic left out, every topic tested"),
      el(
        "p",
        "Each row is a classifier trained without one topic, and each column the topic that " +
          "it is scored on. On the outlined diagonal it meets the topic that it never saw. " +
          "Compare that diagonal with the control's. ",
        el("span.hint", "Click a cell of the real topics to read its texts and answers."),
      ),
      matrices(name),
      heatLegend(
        `${STRONG_LOSS} points better`,
        `${STRONG_LOSS} points worse than with the topic seen`,
      ),
    );
  return add(section, choice("Method", methodChoices, draw), holder);
}
