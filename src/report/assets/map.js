// The map of the texts. It is a canvas, since there may be tens of thousands of dots.

const REACH = 14; // pixels from the pointer within which a dot counts as pointed at
const LIT_COLOUR = "#b84a00";

/**
 * Maps each of `values` to a place from 0 to 1. Wide empty stretches are narrowed: UMAP's long
 * distances mean little, and one far island would squeeze all other texts into a corner.
 */
function mapAxis(values) {
  const sorted = Float64Array.from(values).sort();
  const tail = Math.floor(sorted.length / 20);
  const widestGap = (sorted.at(-1 - tail) - sorted[tail]) * Math.max(0.025, 8 / sorted.length) || 1;
  const places = new Map();
  let place = 0;
  sorted.forEach((value, i) => {
    if (i) place += Math.min(value - sorted[i - 1], widestGap);
    places.set(value, place);
  });
  const axis = axisOver([0, place]);
  return (value) => axis(places.get(value)) / 100;
}

function mapDots() {
  const placed = rows.filter((row) => row.x != null && row.y != null);
  const [across, down] = ["x", "y"].map((axis) => mapAxis(placed.map((row) => row[axis])));
  return placed.map((row) => ({ row, x: across(row.x), y: down(row.y) }));
}

/** Dots for which `colourOf` gives null are grey, and lie under the others. */
function paintDots(canvas, dots, colourOf) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const sharpness = Math.max(2, devicePixelRatio);
  canvas.width = width * sharpness;
  canvas.height = height * sharpness;
  const pen = canvas.getContext("2d");
  pen.scale(sharpness, sharpness);
  pen.globalAlpha = 0.8;
  const radius = Math.max(0.9, Math.min(4, 0.2 * Math.sqrt((width * height) / dots.length)));
  for (const coloured of [false, true]) {
    for (const { row, x, y } of dots) {
      const colour = colourOf(row);
      if (Boolean(colour) !== coloured) continue;
      pen.fillStyle = colour ?? OUTLIER_COLOUR;
      pen.beginPath();
      pen.arc(x * width, y * height, radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}

/** The dots within reach of the pointer, nearest first. */
function dotsNear(canvas, dots, event) {
  const box = canvas.getBoundingClientRect();
  const distance = ({ x, y }) =>
    Math.hypot(box.left + x * box.width - event.clientX, box.top + y * box.height - event.clientY);
  return dots.filter((dot) => distance(dot) <= REACH).sort((a, b) => distance(a) - distance(b));
}

const at = (x, y) => `left:${100 * x}%;top:${100 * y}%`;

/** A topic's name. It stands on the dot nearest its median, which may itself be an empty place. */
function topicPin(topic, dots) {
  const own = dots.filter((dot) => dot.row.topic === topic.id);
  if (!own.length) return null;
  const median = (axis) => Float64Array.from(own, (dot) => dot[axis]).sort()[own.length >> 1];
  const [x, y] = [median("x"), median("y")];
  const distance = (dot) => Math.hypot(dot.x - x, dot.y - y);
  const centre = own.reduce((best, dot) => (distance(dot) < distance(best) ? dot : best));
  return el("div.pin", { style: at(centre.x, centre.y) }, topicLink(topic.id));
}

/** Moves each pin to a free place nearby, and shortens it to its number if there is none. */
function arrangePins(map, pins) {
  const frame = map.getBoundingClientRect();
  const taken = [];
  const place = (pin, brief, down) => {
    pin.classList.toggle("brief", brief);
    pin.style.margin = `${down}px 0 0`;
    const { left, right } = pin.getBoundingClientRect();
    pin.style.marginLeft = `${Math.max(0, frame.left - left) + Math.min(0, frame.right - right)}px`;
    const box = pin.getBoundingClientRect();
    return (
      box.top >= frame.top &&
      box.bottom <= frame.bottom &&
      taken.every(
        (other) =>
          other.right < box.left ||
          box.right < other.left ||
          other.bottom < box.top ||
          box.bottom < other.top,
      )
    );
  };
  const crowded = frame.width * frame.height < 14000 * pins.length;
  for (const pin of pins) {
    const fits = (brief) => [0, -22, 22].some((down) => place(pin, brief, down));
    if ((crowded || !fits(false)) && !fits(true)) place(pin, true, 0);
    taken.push(pin.getBoundingClientRect());
  }
}

function mapFigure() {
  const dots = mapDots();
  if (!dots.length) return null;
  const canvas = el("canvas", {
    role: "img",
    "aria-label": "A map of the texts. The table of topics below leads to the same texts.",
  });
  const pins = topics.map((topic) => topicPin(topic, dots)).filter(Boolean);
  const ring = el("i.ring", { hidden: true });
  const map = el("div.map", canvas, ring, pins);
  const preview = el("p.preview", { "aria-hidden": true });

  const lit = el(
    "select",
    { onchange: () => paint() },
    el("option", { value: "" }, "topic"),
    labels.map((_, label) => el("option", { value: label }, `label: ${labelCaption(label)}`)),
  );
  const paint = () =>
    paintDots(canvas, dots, (row) => {
      if (lit.value) return hasLabel(row, Number(lit.value)) ? LIT_COLOUR : null;
      return row.topic === OUTLIER ? null : topicColour(row.topic);
    });

  canvas.addEventListener("pointermove", (event) => {
    const [dot] = dotsNear(canvas, dots, event);
    ring.hidden = !dot;
    canvas.style.cursor = dot ? "pointer" : "";
    if (dot) ring.style = at(dot.x, dot.y);
    fill(preview, dot && [el("b", `Row ${dot.row.number} `), el("bdi", dot.row.text)]);
  });
  canvas.addEventListener("click", (event) => {
    const list = dotsNear(canvas, dots, event).map((dot) => dot.row);
    if (!list.length) return;
    const about = "The text that you clicked, then those next to it on the map.";
    showTexts(canvas, { title: `Row ${list[0].number}`, about, list });
  });
  new ResizeObserver(() => {
    paint();
    arrangePins(map, pins);
  }).observe(map);

  return el("figure", el("div.tools", el("label", "Colour by ", lit), preview), map);
}
