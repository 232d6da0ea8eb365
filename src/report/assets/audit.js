// The audit, as page_data.c wrote it, and the ways in which its names are shown.

const data = JSON.parse(byId("data").textContent);
const { result } = data;
const { labels, topics } = result;
const methodNames = Object.keys(result.methods);
const baseline = result.methods.baseline;
const heldOut = result.plan.held_out;
const isRating = result.task === "rating";
const OUTLIER = -1;

const rows = data.rows.map(([number, topic, against, x, y, text, truth, answers]) => ({
  number,
  topic,
  against,
  x,
  y,
  text,
  truth,
  answers,
}));
const isSample = rows.length < result.rows;

// Places in a row's answers. That of the model which lacked heldOut[i] is WITHOUT + i.
const SEEN = 0,
  UNSEEN = 1,
  WITHOUT = 2;

/** Label indices or ratings, like `row.truth`; undefined if the page does not hold the answer. */
function answerOf(row, method, model) {
  const answer = row.answers[methodNames.indexOf(method)]?.[model];
  if (!answer || !isRating) return answer;
  return answer.map((step, i) => data.lowest[i] + (labelRange(i) * step) / data.steps);
}

const labelRange = (label) => data.highest[label] - data.lowest[label] || 1;
const valueOf = (answer, label) => (isRating ? answer[label] : Number(answer.includes(label)));
const hasLabel = (row, label) => valueOf(row.truth, label) > data.present_above[label];
const isWrong = (row, answer) => String(answer) !== String(row.truth);
const rowsOfTopic = (id) => rows.filter((row) => row.topic === id);

const OUTLIER_COLOUR = "#c3c8cf";
const topicColour = (id) => data.palette[id % data.palette.length] ?? OUTLIER_COLOUR;
const topicName = (id) => topics[id]?.name ?? "no topic";
const labelName = (label) => el("bdi", labels[label].name);
const labelCaption = (label) => (isRating ? "high " : "") + labels[label].name;

function topicTag(id) {
  return el(
    "span.topic",
    { title: topicName(id), style: `--colour:${topicColour(id)}` },
    el("span.id", id === OUTLIER ? "–" : id),
    el("bdi", topicName(id)),
    topics[id]?.emotion_words && el("abbr", { title: "Its words name feelings" }, "†"),
  );
}

const feelingsNote = () =>
  topics.some((topic) => topic.emotion_words) &&
  note(
    "† This topic's words name feelings, so it may be a label in disguise. It is shown, but " +
      "left out of the three findings.",
  );

const methodTitle = (name) =>
  result.methods[name].title?.replace(/^./, (first) => first.toUpperCase()) ?? name;
const methodChoices = methodNames.map((name) => [name, methodTitle(name)]);
