// The topics with their words, and the heat map of topics against labels.

/** The labels that are significantly more common in the topic than overall, strongest first. */
function usualLabels(topic) {
  const usual = labels
    .map((_, label) => label)
    .filter((label) => topic.significant[label] && topic.npmi[label] > 0)
    .sort((a, b) => topic.npmi[b] - topic.npmi[a]);
  return joined(
    usual
      .slice(0, 3)
      .map((label) =>
        el("span", el("bdi", labelCaption(label)), "\xa0", el("small", meanOf(topic.means[label]))),
      ),
    ", ",
  );
}

const meanOf = (mean) => (isRating ? fixed(mean, 2) : percent(mean));

function drawTopics(section) {
  const list = topics.map((topic) => [
    topicLink(topic.id),
    count(topic.size),
    el(
      "td.words",
      joined(
        topic.words.map((word) => el("bdi", word)),
        ", ",
      ),
    ),
    el("td.words", usualLabels(topic)),
  ]);
  if (result.outliers) {
    list.push([
      topicLink(OUTLIER),
      count(result.outliers),
      el("td.words.faint", "Texts that fit no topic; grey on the map"),
      "",
    ]);
  }
  const headings = ["Topic", "Rows", leftHeading("Telling words"), leftHeading("Leans to")];
  add(section, mapFigure(), table("Topics", headings, list), feelingsNote());
}

const ASSOCIATION_VIEWS = [
  [(topic, label) => signed(topic.npmi[label], 2).replace("0.", ".").replace("1.00", "1"), "NPMI"],
  [(topic, label) => count(topic.counts[label]), "Rows"],
  [(topic, label) => meanOf(topic.means[label]), isRating ? "Mean rating" : "Share of the topic"],
];

// The NPMI that gets the full colour. Real corpora rarely pass it.
const STRONG_NPMI = 0.5;

function associationCell(topic, label, view) {
  const facts =
    `${count(topic.counts[label])} of the topic's ${counted(topic.size, "row")}; ` +
    `${isRating ? "mean " : ""}${meanOf(topic.means[label])} here, ` +
    `${meanOf(labels[label].mean)} overall. NPMI ${signed(topic.npmi[label], 2)}, ` +
    (topic.significant[label] ? "unlikely to be chance." : "which could be chance.");
  return {
    text: view(topic, label),
    // A rare label is often absent from a topic by chance, and that NPMI of -1 must not shout.
    strength: Math.max(-1, topic.npmi[label] / STRONG_NPMI) * (topic.significant[label] ? 1 : 0.3),
    marked: topic.significant[label],
    description: `${labelCaption(label)} in ${topic.name}: ${facts}`,
    open: (opener) =>
      showTexts(opener, {
        title: [el("bdi", labelCaption(label)), " in ", topicTag(topic.id)],
        about: facts,
        list: rowsOfTopic(topic.id).filter((row) => hasLabel(row, label)),
        total: topic.counts[label],
        oneTopic: true,
        label,
      }),
  };
}

function topicCheckNote() {
  const check = result.topic_check;
  if (!check) return null;
  return note(
    "Texts can cluster by their label instead of their subject. As a check, topics were " +
      "found a second time with the labels erased from the embeddings. ",
    check.association?.value == null
      ? "That left too few topics to compare."
      : [
          "On those topics the association is ",
          fixed(check.association.value),
          " points (",
          bounds(check.association),
          "). A finding counts as found only if it holds on both.",
        ],
  );
}

function drawAssociation(section) {
  if (!topics.length) return add(section, note("There are no topics to compare."));
  const holder = el("div");
  const draw = (view) =>
    fill(
      holder,
      heatMap({
        name: "Topics against labels",
        corner: "Topic",
        rowHeads: topics.map((topic) => topicTag(topic.id)),
        columnHeads: labels.map(({ name }) => el("bdi", { title: name }, name)),
        upright: labels.length * Math.max(...labels.map(({ name }) => name.length)) > 105,
        cellAt: (row, label) => associationCell(topics[row], label, view),
      }),
    );
  return add(
    section,
    el(
      "figure",
      choice("Show", ASSOCIATION_VIEWS, draw),
      holder,
      heatLegend(
        `rarer, −${STRONG_NPMI}`,
        `+${STRONG_NPMI}, more common`,
        el(
          "span",
          el("b", "Bold"),
          " cells are unlikely to be chance (5% false discoveries); " + "the others are faded.",
        ),
      ),
    ),
    isRating && note("A rating counts as high when it lies above that rating's overall mean."),
    feelingsNote(),
    topicCheckNote(),
  );
}
