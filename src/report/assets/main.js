// Draws the page.

function drawVerdict() {
  const { excess_gap, reliance } = baseline;
  const findings = { association: result.association, excess_gap, reliance };
  const plot = intervalPlots(Object.values(findings), result.margin);
  for (const slot of document.querySelectorAll("[data-interval]")) {
    add(slot, plot(findings[slot.dataset.interval]));
  }
}

const SECTIONS = {
  topics: drawTopics,
  association: drawAssociation,
  excess_gap: drawGap,
  reliance: drawReliance,
  fixes: result.predictions ? (section) => add(section, note(result.recommendation)) : drawFixes,
  repairs: drawRepairs,
  reading: drawReading,
};

drawVerdict();
connectTexts();
for (const [id, draw] of Object.entries(SECTIONS)) {
  byId(id).hidden = false;
  draw(byId(id));
}
