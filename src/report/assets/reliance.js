// Reliance by label, and the texts on which an answer followed the topic.

const EXAMPLES = 6;

/** How far the row's error points toward what is usual in its topic. It only orders examples. */
function leanOf(row) {
  const answer = answerOf(row, "baseline", SEEN);
  return labels.reduce(
    (sum, { mean }, label) =>
      sum +
      ((valueOf(answer, label) - valueOf(row.truth, label)) *
        (topics[row.topic].means[label] - mean)) /
        labelRange(label) ** 2,
    0,
  );
}

/** The tested texts that go against their topic, those whose error follows it most first. */
function againstTopicRows() {
  return rows
    .filter((row) => row.against && row.answers.length && row.topic !== OUTLIER)
    .map((row) => ({ row, lean: leanOf(row) }))
    .sort((a, b) => b.lean - a.lean);
}

/** One from each topic. Texts with their topic's words go first: they plainly belong to it. */
function clearestExamples(ranked) {
  const readable = ranked
    .filter(
      ({ row, lean }) => lean > 0 && row.text.length < 300 && !topics[row.topic].emotion_words,
    )
    .map(({ row }) => row);
  const onTopic = (row) =>
    topics[row.topic].words.some((word) => row.text.toLowerCase().includes(word));
  const firstOfTopic = new Map();
  for (const row of [...readable.filter(onTopic), ...readable]) {
    if (!firstOfTopic.has(row.topic)) firstOfTopic.set(row.topic, row);
  }
  return [...firstOfTopic.values()].slice(0, EXAMPLES);
}

function relianceByLabel() {
  const parts = baseline.reliance_by_label
    .filter((part) => part.value != null)
    .sort((a, b) => b.value - a.value);
  if (!parts.length) return null;
  const plot = intervalPlots(parts, result.margin);
  return [
    el("h3", "Reliance by label"),
    table(
      "Reliance by label",
      ["Label", leftHeading("The grey band is the margin"), "Points", "95% interval"],
      parts.map((part) => [
        el("bdi", part.name),
        el("td.plot", plot(part)),
        el("b", fixed(part.value)),
        bounds(part),
      ]),
    ),
  ];
}

function drawReliance(section) {
  const ranked = againstTopicRows();
  const examples = baseline.reliance.value == null ? [] : clearestExamples(ranked);
  const check = baseline.reliance_check;
  const showAll = (opener) =>
    showTexts(opener, {
      title: "Texts that go against their topic",
      about: "Those whose answer follows the topic most come first.",
      list: ranked.map(({ row }) => row),
      total: baseline.against_topic_rows,
    });
  add(
    section,
    el(
      "div.tiles",
      figureTile(baseline.plain, `${result.score} on all texts`),
      figureTile(
        baseline.against_topic,
        `on the ${count(baseline.against_topic_rows)} against their topic`,
      ),
      figureTile(baseline.reliance.value, "reliance", badge(baseline.reliance.verdict)),
    ),
    baseline.reliance.explanation && note(baseline.reliance.explanation),
    check?.value != null &&
      note(
        "On the topics found with the labels erased, reliance is ",
        fixed(check.value),
        " points (",
        bounds(check),
        ").",
      ),
    examples.length > 0 && [
      el("h3", "Where the answer followed the topic"),
      el(
        "p",
        "The clearest case from each of several topics. They show the error, not how often it occurs.",
      ),
      textTable(examples),
    ],
    ranked.length > 0 && el("p.hint", link(showAll, "Read the texts that go against their topic")),
    relianceByLabel(),
  );
}
