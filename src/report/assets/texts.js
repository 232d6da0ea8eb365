// The panel that shows the texts behind a cell, a topic or a dot.

const TEXTS_AT_A_TIME = 50;
const RATINGS_SHOWN = 3;
const panel = byId("texts");
const search = byId("texts-search");
const wrongOnly = byId("texts-wrong").firstElementChild;
const BASELINE_ANSWER = [{ title: "Classifier's answer", method: "baseline", model: SEEN }];
let shown = null;

const labelList = (list) => (list.length ? joined(list.map(labelName), ", ") : el("em", "none"));
const judgement = (kind) =>
  el("span", { role: "img", "aria-label": kind }, kind === "right" ? "✓" : "✗");

/** For a set of labels, each answered one is marked, and the missed ones are named. */
function judgedLabels(truth, answer) {
  const marked = answer.map((label) => {
    const kind = truth.includes(label) ? "right" : "wrong";
    return el(`span.${kind}`, judgement(kind), "\xa0", labelName(label));
  });
  const missed = result.task === "multi" ? truth.filter((label) => !answer.includes(label)) : [];
  return [
    marked.length ? joined(marked, ", ") : labelList([]),
    missed.length > 0 && el("small.missed", " missed ", labelList(missed)),
  ];
}

const ratingList = (values, picks) =>
  picks.map((label) =>
    el(
      "span.rating",
      labelName(label),
      " ",
      el("b", fixed(values[label], labelRange(label) < 2 ? 2 : 1)),
    ),
  );

/** Twenty ratings would bury the text, so it gets the one asked about, or its largest errors. */
function ratingsToShow(row, answer, label) {
  const all = labels.map((_, i) => i);
  if (all.length <= RATINGS_SHOWN) return all;
  if (label != null) return [label];
  const error = (i) => (answer ? Math.abs(answer[i] - row.truth[i]) / labelRange(i) : 0);
  return all.sort((a, b) => error(b) - error(a)).slice(0, RATINGS_SHOWN);
}

function textRow(row, { columns, label, oneTopic }) {
  const answers = columns.map(({ method, model }) => answerOf(row, method, model));
  const picks = isRating && ratingsToShow(row, answers.at(-1), label);
  const judged = (answer) =>
    isRating ? ratingList(answer, picks) : judgedLabels(row.truth, answer);
  return el(
    "tr",
    { "data-row": row.number },
    el("th", { scope: "row" }, row.number),
    el("td.text", { dir: "auto" }, row.text),
    !oneTopic && el("td", { "data-title": "Topic" }, topicTag(row.topic)),
    el(
      "td",
      { "data-title": "True" },
      isRating ? ratingList(row.truth, picks) : labelList(row.truth),
    ),
    answers.map((answer, i) =>
      el(
        "td",
        { "data-title": columns[i].title },
        answer ? judged(answer) : el("em", result.predictions ? "no answer" : "not tested"),
      ),
    ),
  );
}

function textTable(list, view = { columns: BASELINE_ANSWER }) {
  const abridged = labels.length > RATINGS_SHOWN && view.label == null;
  const ratings = abridged ? "True ratings, where most wrong" : "True ratings";
  const heading = (kind, title) => el(`th.${kind}-column`, { scope: "col" }, title);
  const head = el(
    "tr",
    heading("row", "Row"),
    heading("text", "Text"),
    !view.oneTopic && heading("topic", "Topic"),
    heading("label", isRating ? ratings : "True label"),
    view.columns.map(({ title }) => heading("label", title)),
  );
  return el(
    `table.texts.${result.task}-task`,
    el("thead", head),
    el(
      "tbody",
      list.map((row) => textRow(row, view)),
    ),
  );
}

function listTexts() {
  const { list, total, columns } = shown;
  const query = search.value.toLowerCase();
  const { method, model } = columns.at(-1);
  const matches = list.filter(
    (row) =>
      row.text.toLowerCase().includes(query) &&
      (!wrongOnly.checked || isWrong(row, answerOf(row, method, model) ?? row.truth)),
  );

  const filtered = matches.length < list.length ? `${count(matches.length)} of ` : "";
  const sampled = list.length < total ? `, a sample of ${count(total)}` : "";
  fill(byId("texts-count"), filtered, counted(list.length, "text"), sampled);

  const listing = textTable([], shown);
  const body = listing.tBodies[0];
  const more = link(() => extend(), "Show more");
  const extend = () => {
    const next = matches.slice(body.rows.length, body.rows.length + TEXTS_AT_A_TIME);
    add(
      body,
      next.map((row) => textRow(row, shown)),
    );
    if (body.rows.length < matches.length) return;
    if (document.activeElement === more) byId("texts-list").focus();
    more.remove();
  };
  fill(byId("texts-list"), matches.length ? [listing, more] : note("No texts.")).scrollTop = 0;
  extend();
}

/**
 * `total` counts the rows that `list` stands for, and `label` is the one that they were chosen by.
 * With `oneTopic`, the title names the topic and the rows need not. The filter for wrong answers
 * reads the last of `columns`.
 */
function showTexts(
  opener,
  { title, about, list, total, label, oneTopic, columns = BASELINE_ANSWER },
) {
  shown?.opener.classList.remove("open");
  shown = { opener, list, total, label, columns, oneTopic };
  opener.classList.add("open");
  fill(byId("texts-title"), title);
  fill(byId("texts-note"), about);
  search.value = "";
  wrongOnly.checked = false;
  panel.hidden = false;
  listTexts();
  panel.focus({ preventScroll: true });
  if (opener.matches("button")) opener.scrollIntoView({ block: "nearest" });
}

function hideTexts() {
  if (panel.hidden) return;
  panel.hidden = true;
  shown.opener.classList.remove("open");
  shown.opener.focus({ preventScroll: true });
}

function showTopic(opener, id) {
  showTexts(opener, {
    title: topicTag(id),
    about:
      id === OUTLIER
        ? "These texts are always trained on, and never held out."
        : joined(
            topics[id].words.map((word) => el("bdi", word)),
            ", ",
          ),
    list: rowsOfTopic(id),
    oneTopic: true,
    total: topics[id]?.size ?? result.outliers,
  });
}

const topicLink = (id) => link((opener) => showTopic(opener, id), topicTag(id));

function connectTexts() {
  byId("texts-wrong").hidden = isRating;
  search.addEventListener("input", listTexts);
  wrongOnly.addEventListener("change", listTexts);
  byId("texts-close").addEventListener("click", hideTexts);
  document.addEventListener("keydown", (event) => event.key === "Escape" && hideTexts());
}
