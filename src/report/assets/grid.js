// Heat maps: tables of coloured cells, with one tab stop and arrow keys to move inside.

// Blue and orange stay apart under every common kind of colour blindness. Both ends are light
// enough for dark digits.
const COLD = [86, 156, 214],
  NEUTRAL = [247, 247, 245],
  WARM = [238, 134, 52];

/** For a strength from -1 to 1. */
function heatColour(strength) {
  const end = strength < 0 ? COLD : WARM;
  const share = Math.min(1, Math.abs(strength));
  return `rgb(${NEUTRAL.map((level, i) => Math.round(level + share * (end[i] - level)))})`;
}

function heatLegend(coldCaption, warmCaption, ...more) {
  const ramp = `background:linear-gradient(to right,${[-1, 0, 1].map(heatColour)})`;
  return el("p.legend", el("span", coldCaption, el("i.ramp", { style: ramp }), warmCaption), more);
}

function moveInGrid(event) {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[
    event.key
  ];
  const cell = event.target.closest("td");
  if (!step || !cell) return;
  event.preventDefault();
  const row = event.currentTarget.rows[cell.parentElement.sectionRowIndex + step[0]];
  row?.cells[cell.cellIndex + step[1]]?.querySelector("button")?.focus();
}

function moveTabStop(event) {
  event.currentTarget.querySelector("[tabindex='0']").tabIndex = -1;
  event.target.tabIndex = 0;
}

/** `cellAt(row, column)` gives {text, strength, description, marked, open}; `open` is optional. */
function heatMap({ name, corner, rowHeads, columnHeads, upright, cellAt }) {
  const cell = (row, column) => {
    const { text, strength, description, marked, open } = cellAt(row, column);
    const content = !open
      ? text
      : el(
          "button",
          {
            type: "button",
            tabindex: row || column ? -1 : 0,
            "aria-label": description,
            onclick: (event) => open(event.currentTarget),
          },
          text,
        );
    return el(
      marked ? "td.marked" : "td",
      { style: `background:${heatColour(strength)}`, title: description },
      content,
    );
  };
  const head = el(
    upright ? "tr.upright" : "tr",
    el("th.corner", { scope: "col" }, corner),
    columnHeads.map((heading) => el("th", { scope: "col" }, heading)),
  );
  const body = rowHeads.map((heading, row) =>
    el(
      "tr",
      el("th", { scope: "row" }, heading),
      columnHeads.map((_, column) => cell(row, column)),
    ),
  );
  const shape = { "aria-label": name, style: `--columns:${columnHeads.length}` };
  return scroller(
    name,
    el(
      columnHeads.length > 14 ? "table.heat.dense" : "table.heat",
      shape,
      el("thead", head),
      el("tbody", { onkeydown: moveInGrid, onfocusin: moveTabStop }, body),
    ),
  );
}
