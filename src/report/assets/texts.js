// The panel that shows the texts behind a cell, a topic or a dot.

const TEXTS_AT_A_TIME = 50;
const panel = byId("texts");
const search = byId("texts-search");
const wrongOnly = byId("texts-wrong").firstElementChild;
const BASELINE_ANSWER = [{ title: "Classifier's answer", method: "baseline", model: SEEN }];
let shown = null;

function labelList(answer) {
  if (isRating) {
    return answer.map((value, i) => el("span.rating", labelName(i), " ", el("b", fixed(value))));
  }
  return answer.length ? joined(answer.map(labelName), ", ") : el("em", "none");
}

function answerCell(row, { title, method, model }) {
  const answer = answerOf(row, method, model);
  const heading = { "data-title": title };
  if (!answer) return el("td.faint", heading, "not tested");
  if (isRating) return el("td", heading, labelList(answer));
  const [kind, sign] = isWrong(row, answer) ? ["wrong", "✗"] : ["right", "✓"];
  return el(`td.${kind}`, heading, el("span", { role: "img", "aria-label": kind }, sign), " ",
    labelList(answer));
}

function textRow(row, columns) {
  return el("tr", { "data-row": row.number },
    el("th", { scope: "row" }, row.number),
    el("td.text", { dir: "auto" }, row.text),
    el("td", { "data-title": "Topic" }, topicTag(row.topic)),
    el("td", { "data-title": "True" }, labelList(row.truth)),
    columns.map((column) => answerCell(row, column)));
}

function textTable(list, columns = BASELINE_ANSWER) {
  const titles = ["Row", "Text", "Topic", isRating ? "True ratings" : "True label",
    ...columns.map((column) => column.title)];
  return el("table.texts",
    el("thead", el("tr", titles.map((title) => el("th", { scope: "col" }, title)))),
    el("tbody", list.map((row) => textRow(row, columns))));
}

function listTexts() {
  const { list, total, columns } = shown;
  const query = search.value.toLowerCase();
  const { method, model } = columns.at(-1);
  const matches = list.filter((row) =>
    row.text.toLowerCase().includes(query) &&
    (!wrongOnly.checked || isWrong(row, answerOf(row, method, model) ?? row.truth)));

  const filtered = matches.length < list.length ? `${count(matches.length)} of ` : "";
  const sampled = list.length < total ? `, a sample of ${count(total)}` : "";
  fill(byId("texts-count"), filtered, counted(list.length, "text"), sampled);

  const listing = textTable([], columns);
  const body = listing.tBodies[0];
  const more = link(() => extend(), "Show more");
  const extend = () => {
    const next = matches.slice(body.rows.length, body.rows.length + TEXTS_AT_A_TIME);
    add(body, next.map((row) => textRow(row, columns)));
    if (body.rows.length < matches.length) return;
    if (document.activeElement === more) byId("texts-list").focus();
    more.remove();
  };
  fill(byId("texts-list"), matches.length ? [listing, more] : note("No texts.")).scrollTop = 0;
  extend();
}

/** `total` counts the rows that `list` stands for. The filter for errors reads the last column. */
function showTexts(opener, { title, about, list, total, columns = BASELINE_ANSWER }) {
  shown?.opener.classList.remove("open");
  shown = { opener, list, total, columns };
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
    about: id === OUTLIER
      ? "These texts are always trained on, and never held out."
      : joined(topics[id].words.map((word) => el("bdi", word)), ", "),
    list: rowsOfTopic(id),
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
