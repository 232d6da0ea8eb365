// What each fix pays for less reliance: a plot of one score against reliance.

const PLOT = { width: 720, height: 340, left: 52, right: 20, top: 14, bottom: 44 };
const LABEL = { letter: 6.8, height: 15, gap: 9 };
const TRADED_SCORES = [
  ["balanced", "Balanced score"],
  ["against_topic", "Against the topic"],
  ["plain", "Plain score"],
];

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return add(element, children);
}

const segment = (kind, x1, y1, x2, y2) => svg("line", { class: kind, x1, y1, x2, y2 });

/** Maps `values` onto the pixels from `from` to `to`, between round ticks. */
function scaleOver(values, from, to) {
  const [least, most] = [Math.min(...values) - 0.5, Math.max(...values) + 0.5];
  const unit = 10 ** Math.floor(Math.log10((most - least) / 6));
  const step = unit * [1, 2, 5, 10].find((factor) => most - least <= 7 * factor * unit);
  const [first, last] = [Math.floor(least / step), Math.ceil(most / step)];
  const place = (value) => from + ((to - from) * (value / step - first)) / (last - first);
  const ticks = Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
  return { place, ticks, caption: (tick) => fixed(tick, step < 1 ? 1 : 0) };
}

/** Gives each point the nearest place for its name that hides no point and no earlier name. */
function placeNames(points) {
  const taken = points.map(({ x, y }) => ({ left: x - 6, right: x + 6, y }));
  const isFree = (box) =>
    box.left > PLOT.left &&
    box.right < PLOT.width &&
    box.y > PLOT.top &&
    box.y < PLOT.height - PLOT.bottom &&
    taken.every(
      (other) =>
        other.right < box.left || box.right < other.left || Math.abs(other.y - box.y) >= LABEL.height,
    );
  for (const point of points) {
    const width = point.name.length * LABEL.letter;
    const boxes = [-1, 1, -2, 2, -3, 3, -4, 4, -5, 5].flatMap((lines) =>
      [point.x + LABEL.gap, point.x - LABEL.gap - width].map((left) => ({
        left,
        right: left + width,
        y: point.y + (lines - 0.3 * Math.sign(lines)) * LABEL.height,
      })),
    );
    taken.push((point.box = boxes.find(isFree) ?? boxes[0]));
  }
}

function axesOf(across, up, caption) {
  const [floor, edge] = [PLOT.height - PLOT.bottom, PLOT.width - PLOT.right];
  const text = (anchor, x, y, content, more) =>
    svg("text", { "text-anchor": anchor, x, y, ...more }, content);
  return [
    across.ticks.map((tick) => [
      segment(tick ? "rule" : "guide", across.place(tick), PLOT.top, across.place(tick), floor),
      text("middle", across.place(tick), floor + 13, across.caption(tick)),
    ]),
    up.ticks.map((tick) => [
      segment("rule", PLOT.left, up.place(tick), edge, up.place(tick)),
      text("end", PLOT.left - 7, up.place(tick), up.caption(tick)),
    ]),
    text("middle", (PLOT.left + edge) / 2, PLOT.height - 9, "Reliance"),
    text("middle", -(PLOT.top + floor) / 2, 9, caption, { transform: "rotate(-90)" }),
  ];
}

function drawPoint({ name, x, y, box, reliance, range }, across, up) {
  const onRight = box.left > x;
  const end = onRight ? box.left : box.right;
  const kinds = [name === result.recommended && "picked", result.methods[name].control && "control"];
  return svg(
    "g",
    { class: ["method", ...kinds].filter(Boolean).join(" ") },
    segment("interval", across.place(reliance.low), y, across.place(reliance.high), y),
    range && segment("interval", x, up.place(range[0]), x, up.place(range[1])),
    segment("leader", x, y, end + (onRight ? -2 : 2), box.y),
    svg("circle", { cx: x, cy: y, r: 5 }),
    svg("text", { x: end, y: box.y, "text-anchor": onRight ? "start" : "end" }, name),
  );
}

function tradeOffPlot(names, field) {
  const caption = new Map(TRADED_SCORES).get(field);
  const points = names.map((name) => {
    const { reliance, balanced_gain: gain, [field]: score } = result.methods[name];
    const known = field === "balanced" && gain?.low != null;
    const range = known && [baseline.balanced + gain.low, baseline.balanced + gain.high];
    return { name, reliance, score, range };
  });
  const reliances = points.flatMap(({ reliance }) => [reliance.low, reliance.high]);
  const scores = points.flatMap(({ score, range }) => range || score);
  const across = scaleOver([0.5, ...reliances], PLOT.left, PLOT.width - PLOT.right);
  const up = scaleOver(scores, PLOT.height - PLOT.bottom, PLOT.top);
  for (const point of points) {
    [point.x, point.y] = [across.place(point.reliance.value), up.place(point.score)];
  }
  placeNames(points);
  const level = up.place(baseline[field]);
  return svg(
    "svg",
    {
      viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
      role: "img",
      "aria-label": `${caption} against reliance for each method; the table below has the numbers`,
    },
    axesOf(across, up, caption),
    segment("guide", PLOT.left, level, PLOT.width - PLOT.right, level),
    points.map((point) => drawPoint(point, across, up)),
  );
}

function tradeOff() {
  const names = methodNames.filter((name) => result.methods[name].reliance.value != null);
  if (names.length < 2 || names[0] !== "baseline") return null;
  const frame = el("div.tradeoff");
  const scores = TRADED_SCORES.filter(([field]) => baseline[field] != null);
  return [
    choice("Score", scores, (field) => fill(frame, tradeOffPlot(names, field))),
    scroller("Trade-off", frame),
    note(
      "A good fix lies near the dashed line of no reliance, and above that of the baseline's " +
        "balanced score. Bars are 95% intervals; the upright ones are of the gain over the baseline.",
    ),
  ];
}
