// Draws the page.

function drawVerdict() {
  const findings = { association: result.association, ...baseline };
  const slots = [...document.querySelectorAll("[data-interval]")];
  for (const slot of slots) {
    const finding = findings[slot.dataset.interval];
    add(slot, intervalPlots([finding], result.margin)(finding));
  }
}

const SECTIONS = {
  topics: drawTopics,
  association: drawAssociation,
  excess_gap: drawGap,
  reliance: drawReliance,
  fixes: drawFixes,
  reading: drawReading,
};

drawVerdict();
connectTexts();
for (const [id, draw] of Object.entries(SECTIONS)) {
  byId(id).hidden = false;
  draw(byId(id));
}
