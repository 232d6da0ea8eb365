// What to repair in the data: texts to collect, telling words, conflicting copies, doubtful topics.

const CELLS_SHOWN = 10;
const CONFLICTS_SHOWN = 8;
const conflicts = JSON.parse(byId("conflicts").textContent);

/** A table of the first rows, with the others folded away and drawn only when they are opened. */
function shortTable(name, headings, items, cellsOf, shownAtFirst) {
  const rest = items.slice(shownAtFirst);
  const more = rest.length > 0 && folded(`${count(rest.length)} more`);
  const drawRest = () => add(more, table(`${name}, continued`, headings, rest.map(cellsOf)));
  if (more) more.addEventListener("toggle", drawRest, { once: true });
  return [table(name, headings, items.slice(0, shownAtFirst).map(cellsOf)), more];
}

function wantedLabel({ label, present }) {
  const prefix = isRating ? (present ? "high " : "low ") : present ? "" : "without ";
  return [prefix, el("bdi", label)];
}

function cellsToCollect() {
  const cells = result.collect ?? [];
  const heading = el("h3", "Texts to collect");
  if (!cells.length) {
    return [heading, note("None: no pair of topic and label is rarer than chance explains.")];
  }
  const total = cells.reduce((sum, cell) => sum + cell.collect, 0);
  const cellsOf = (cell) => [
    topicLink(cell.topic),
    el("td.words", wantedLabel(cell)),
    count(cell.rows),
    count(cell.expected),
    el("b", count(cell.collect)),
  ];
  const headings = ["Topic", leftHeading("Label"), "Rows now", "If even", "To collect"];
  return [
    heading,
    el(
      "p",
      "The scarcest pairs come first. “If even” is what the topic would have at its present " +
        "size. “To collect” gives it the corpus's mix without discarding a row, so it is more. ",
      result.task === "single"
        ? `In all that is ${counted(total, "row")}; any part of them helps.`
        : "One text can count for several labels.",
    ),
    shortTable("Texts to collect", headings, cells, cellsOf, CELLS_SHOWN),
    note(
      "If you cannot collect more, ",
      el("code", "emotopic rebalance"),
      " weights or resamples the rows that you have, and ",
      el("code", "emotopic split"),
      " writes a test set of topics that training never sees.",
    ),
  ];
}

function labelWord(label, { word, pmi, texts, with_label, emotion_word, topic }) {
  const facts =
    `PMI ${fixed(pmi, 2)} bits: ${count(with_label)} of the ${counted(texts, "text")} with ` +
    `this word have this label${topic == null ? "" : `, most of them in ${topicName(topic)}`}.`;
  const escaped = word.replace(/[^\p{L}\p{M}\p{N}]/gu, ".");
  const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u.test(word);
  const whole = new RegExp(unspaced ? escaped : `(?<!\\p{L})${escaped}(?!\\p{L})`, "iu");
  const open = (opener) =>
    showTexts(opener, {
      title: ["Texts with “", el("bdi", word), "”"],
      about: [el("bdi", labelCaption(label)), ". ", facts],
      list: rows.filter((row) => whole.test(row.text.normalize())),
      total: isSample ? texts : 0,
      label,
    });
  const isSubject = topic != null && !emotion_word && !topics[topic].emotion_words;
  return el(
    emotion_word ? "span.word.feeling" : "span.word",
    { title: facts },
    link(open, el("bdi", word)),
    "\xa0",
    el("small", fixed(pmi)),
    isSubject && el("span.topic", { style: `--colour:${topicColour(topic)}` }, el("span.id", topic)),
  );
}

function wordsByLabel() {
  const list = labels.flatMap(({ words = [] }, label) =>
    words.length
      ? [[el("bdi", labelCaption(label)), el("td.words", words.map((word) => labelWord(label, word)))]]
      : [],
  );
  const heading = el("h3", "The words most tied to each label");
  if (!list.length) return [heading, note("No word is tied to a label beyond chance.")];
  return [
    heading,
    el(
      "p",
      "By pointwise mutual information, in bits: at 2, a text with the word is four times as " +
        "likely to have the label. Words for feelings, in italics, belong here. A word for a " +
        "subject is a shortcut that a classifier can learn; a coloured tag marks the topic that " +
        "most of those texts are in. ",
      el("span.hint", "Click a word to read its texts."),
    ),
    el("div.label-words", table("Words by label", ["Label", leftHeading("Words")], list)),
  ];
}

const rowNumbers = (numbers, total) =>
  `${total === 1 ? "row" : "rows"} ${numbers.join(", ")}` +
  (numbers.length < total ? ` and ${count(total - numbers.length)} more` : "");

function conflictCells({ text, versions }) {
  const differing = labels
    .map((_, label) => label)
    .filter((label) => versions.some((own) => own.labels[label] !== versions[0].labels[label]));
  const version = (own) =>
    el(
      "div",
      isRating ? ratingList(own.labels, differing.slice(0, RATINGS_SHOWN)) : labelList(own.labels),
      " ",
      el("small", rowNumbers(own.rows, own.count)),
    );
  return [el("span", { dir: "auto" }, text), el("td.words", versions.map(version))];
}

function conflictingCopies() {
  const heading = el("h3", "One text, different labels");
  if (!conflicts.length) return [heading, note("No text stands twice with different labels.")];
  const { texts, rows: copies } = result.conflicts;
  return [
    heading,
    el(
      "p",
      `${counted(texts, "text")}, in ${counted(copies, "row")}. No classifier can get all their ` +
        "copies right. Settle the label, or drop the text if it says nothing. Case and spacing " +
        "are ignored",
      isRating ? ", and ratings differ from half of their scale." : ".",
      conflicts.length < texts && ` These are the ${count(conflicts.length)} with the most rows.`,
    ),
    el(
      "div.conflicts",
      shortTable("Conflicts", ["Text", leftHeading("Labels")], conflicts, conflictCells, CONFLICTS_SHOWN),
    ),
  ];
}

function feelingTopics() {
  const flagged = topics.filter((topic) => topic.emotion_words);
  if (!flagged.length) return null;
  const cellsOf = (topic) => [
    topicLink(topic.id),
    count(topic.size),
    el("td.words", usualLabels(topic)),
  ];
  return [
    el("h3", "Topics that name feelings"),
    el(
      "p",
      "These texts tend to say their label outright, so they cluster by it. They are left out of " +
        "the three findings and of the texts to collect. If the task is to infer a feeling, " +
        "mask such words or drop the texts.",
    ),
    table("Topics that name feelings", ["Topic", "Rows", leftHeading("Leans to")], flagged.map(cellsOf)),
  ];
}

const drawRepairs = (section) =>
  add(section, cellsToCollect(), wordsByLabel(), conflictingCopies(), feelingTopics());
