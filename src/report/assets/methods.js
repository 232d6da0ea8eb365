// The methods side by side.

const scoreOf = (field) => (method) => fixed(method[field]);
const estimate = (found, format = fixed) =>
  found?.value == null ? "–" : [format(found.value), el("small", bounds(found))];
const findingOf = (field) => (method) => [
  method[field].value != null && estimate(method[field]),
  badge(method[field].verdict),
];

// A title, what it means, a method's cell, and the best constant answer's score.
const COMPARISONS = [
  [
    "Balanced score",
    "Rows weighted so that the topic says nothing about the label",
    (method) => el("b", fixed(method.balanced)),
    baseline.constant.balanced,
  ],
  methodNames.length > 1 && [
    "Gain in balanced score",
    "Over no fix, with its 95% interval",
    (method) => estimate(method.balanced_gain, signed),
  ],
  ["Plain score", `On all texts: ${result.score}`, scoreOf("plain"), result.constant_f1],
  !isRating && [
    "Macro-F1",
    "Every label counts equally",
    scoreOf("macro_f1"),
    result.constant_macro_f1,
  ],
  [
    "Against the topic",
    "On texts whose label is unusual for their topic",
    scoreOf("against_topic"),
    baseline.constant.against_topic,
  ],
  heldOut.length > 0 && [
    "Topic seen",
    "Averaged over topics",
    scoreOf("in_topic"),
    baseline.constant.in_topic,
  ],
  heldOut.length > 0 && [
    "Topic unseen",
    "The same, with each topic left out of training",
    scoreOf("cross_topic"),
    baseline.constant.in_topic,
  ],
  ["Unseen-topic gap", "Beyond the control's; lower is better", findingOf("excess_gap")],
  ["Reliance", "Lower is better", findingOf("reliance")],
  baseline.probe && [
    "Topic probe",
    "Topics that a fresh classifier names from the last hidden layer; the label alone gives " +
      `${fixed(baseline.probe.from_labels)}%`,
    (method) => fixed(method.probe?.accuracy),
  ],
  [
    "Collapsed fits",
    "Trainings that gave one answer to everything",
    (method) => `${count(method.collapsed)} of ${count(method.fits)}`,
  ],
].filter(Boolean);

function comparison() {
  const headings = methodNames.map((name) => [
    methodTitle(name),
    el("small", el("code", name)),
    name === result.recommended && methodNames.length > 1 && el("span.badge.pick", "recommended"),
  ]);
  const list = COMPARISONS.map(([title, meaning, cellOf, constant]) => [
    [title, el("small", meaning)],
    ...methodNames.map((name) =>
      el(name === result.recommended ? "td.picked" : "td", cellOf(result.methods[name])),
    ),
    el("td.faint", constant == null ? "" : fixed(constant)),
  ]);
  return el(
    "div.comparison",
    { style: `--columns:${Math.max(5, methodNames.length + 1)}` },
    table("Methods", ["Measure", ...headings, ["Constant answer", el("small", "for scale")]], list),
  );
}

function methodFacts(method) {
  return [
    method.description,
    method.masked_words &&
      folded(
        `${counted(method.masked_words.length, "word")} masked, ` +
          `in ${counted(method.masked_rows, "row")}`,
        el(
          "p",
          joined(
            method.masked_words.map((word, i) => [el("bdi", word), ` (${count(method.masked_counts[i])})`]),
            ", ",
          ),
        ),
      ),
    method.adversary_accuracy != null &&
      method.lambda != null &&
      ` At ${method.lambda_sweep ? "the chosen strengths" : `strength λ = ${method.lambda}`}, ` +
        `the adversary named the topic of ` +
        `${fixed(method.adversary_accuracy)}% of the training texts; ` +
        `always naming the largest topic gets ${fixed(method.adversary_chance)}%.`,
    method.lambda_sweep && sweepTable(method.lambda_sweep),
  ];
}

function sweepTable(steps) {
  const row = (step) => [
    step.lambda,
    count(step.chosen),
    ...[step.validation_balanced, step.plain, step.balanced, step.all_topics.gap].map((value) => fixed(value)),
    fixed(step.reliance.value),
    fixed(step.adversary_accuracy),
  ];
  const headings = ["λ", "Chosen by", "Validation", "Plain", "Balanced", "Gap", "Reliance", "Adversary"];
  return [
    table("Strengths of the gradient reversal", headings, steps.map(row)),
    note("Each fit chose the strength with the best balanced score on its own validation rows."),
  ];
}

const facts = (pairs) =>
  el(
    "dl.facts",
    pairs.filter(Boolean).map(([term, ...content]) => [el("dt", term), el("dd", content)]),
  );

function drawFixes(section) {
  add(
    section,
    el("p.callout", result.recommendation),
    tradeOff(),
    comparison(),
    facts(methodNames.map((name) => [methodTitle(name), methodFacts(result.methods[name])])),
  );
}
