// Building elements and writing numbers. Strings only ever become text nodes, never markup.

// Control codes and changes of direction, which could hide or reorder what stands around them.
const LAYOUT_CODES = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** `el("td.num", {title: "..."}, "text", child)`. Null and false are skipped; `on…` listens. */
function el(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (parts[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(parts.shift())) {
      if (value == null || value === false) continue;
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else element.setAttribute(name, value);
    }
  }
  return add(element, ...parts);
}

function add(element, ...children) {
  for (const child of children.flat(Infinity)) {
    if (child == null || child === false) continue;
    element.append(child instanceof Node ? child : String(child).replace(LAYOUT_CODES, "\ufffd"));
  }
  return element;
}

function fill(element, ...children) {
  element.replaceChildren();
  return add(element, ...children);
}

const byId = (id) => document.getElementById(id);
const joined = (items, separator) => items.flatMap((item, i) => (i ? [separator, item] : [item]));
const count = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

function fixed(value, digits = 1) {
  if (value == null) return "–";
  const scale = 10 ** digits;
  return (Math.round(value * scale) / scale + 0).toFixed(digits).replace("-", "−");
}

const signed = (value, digits = 1) =>
  (Math.round(value * 10 ** digits) > 0 ? "+" : "") + fixed(value, digits);
const percent = (share) =>
  share == null ? "–" : `${fixed(100 * share, share && share < 0.02 ? 1 : 0)}%`;
const bounds = ({ low, high }) => (low == null ? "" : `${fixed(low)} to ${fixed(high)}`);

/** A button that looks like a link. `action` gets the button. */
const link = (action, ...content) =>
  el("button.link", { type: "button", onclick: (event) => action(event.currentTarget) }, content);

const badge = (verdict) => el("span", { "data-verdict": verdict }, el("span.badge", verdict));
const isolated = (text) => el("bdi", text);
const leftHeading = (title) => el("span.left", title);
const captioned = (caption, content) => el("figure", el("figcaption", caption), content);
const note = (...content) => el("p.note", content);
const folded = (title, ...content) => el("details", el("summary", title), content);
const scroller = (name, content) =>
  el("div.scroll", { tabindex: 0, role: "group", "aria-label": name }, content);

/** A table whose rows are headed by their first cell. A cell is a `td` or its content. */
function table(name, headings, rows) {
  const cell = (content, column) => {
    if (column === 0) return el("th", { scope: "row" }, content);
    return content instanceof HTMLTableCellElement ? content : el("td", content);
  };
  const head = el(
    "tr",
    headings.map((heading) => el("th", { scope: "col" }, heading)),
  );
  const body = rows.map((cells) => el("tr", cells.map(cell)));
  return scroller(name, el("table.plain", el("thead", head), el("tbody", body)));
}

/** Radio buttons over `[value, caption]` pairs. Calls `choose` with the first value at once. */
function choice(name, options, choose) {
  choose(options[0][0]);
  if (options.length < 2) return null;
  const radio = ([value, caption], i) =>
    el(
      "label",
      el("input", { type: "radio", name, checked: !i, onchange: () => choose(value) }),
      el("span", caption),
    );
  return el(
    "div.choice",
    { role: "radiogroup", "aria-label": name },
    el("span", name),
    options.map(radio),
  );
}

/** Maps a value to a CSS percentage along an axis that spans `values` with a little room. */
function axisOver(values) {
  const known = values.filter((value) => value != null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  return (value) => 4 + (92 * (value - low)) / (high - low || 1);
}

/** A mark on an axis: at one value, or from one value to another. */
function mark(kind, axis, from, to = from) {
  if (from == null || to == null) return null;
  const [left, right] = [axis(Math.min(from, to)), axis(Math.max(from, to))];
  return el(`i.${kind}`, {
    style: `left:${left}%;` + (from === to ? "" : `width:${right - left}%`),
  });
}

/** Returns a function that plots any of `estimates` on the axis that they share. */
function intervalPlots(estimates, margin) {
  const axis = axisOver([-margin, margin, ...estimates.flatMap((e) => [e.low, e.value, e.high])]);
  return ({ value, low, high }) =>
    value != null &&
    el(
      "div.axis",
      { "aria-hidden": true },
      mark("margin", axis, -margin, margin),
      mark("zero", axis, 0),
      mark("range", axis, low, high),
      mark("dot", axis, value),
    );
}
