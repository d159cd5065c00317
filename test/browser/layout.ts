/** Runs in the page. Lists text that is faint, cut off or under other text, and charts that a page break could cut. */
export function faultsOfLayout(pageHeight) {
  const faults = [];
  const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  function luminanceOf(...colours) {
    for (const colour of colours) {
      paint.fillStyle = colour;
      paint.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = Array.from(paint.getImageData(0, 0, 1, 1).data, (byte) =>
      byte <= 10 ? byte / 3294 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  }
  const grounds = (element) =>
    element ? [...grounds(element.parentElement), getComputedStyle(element).backgroundColor] : [];

  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const boxes = [];
  while (texts.nextNode()) {
    const { parentElement: element, textContent: text } = texts.currentNode;
    if (!text.trim() || !element.checkVisibility()) continue;
    const style = getComputedStyle(element);
    const [ink, ground] = [
      luminanceOf(element.closest("svg") ? style.fill : style.color),
      luminanceOf(...grounds(element)),
    ];
    if (Math.max(ink / ground, ground / ink) < 4.5) faults.push(`faint: ${text}`);
    const range = document.createRange();
    range.selectNode(texts.currentNode);
    // On a screen, a wide table scrolls by itself.
    const scroller = !pageHeight && element.closest(".scroll");
    for (const box of range.getClientRects()) {
      if (!scroller && (box.left < 0 || box.right > innerWidth + 0.5)) faults.push(`cut off: ${text}`);
      if (box.width > 1 && (!scroller || box.right <= scroller.getBoundingClientRect().right))
        boxes.push({ box, text });
    }
  }
  boxes.sort((a, b) => a.box.top - b.box.top);
  for (const [at, { box, text }] of boxes.entries()) {
    for (let next = at + 1; boxes[next]?.box.top < box.bottom - 3; next++) {
      const other = boxes[next];
      if (other.box.left < box.right - 1 && box.left < other.box.right - 1)
        faults.push(`overlap: ${text} and ${other.text}`);
    }
  }
  for (const chart of pageHeight
    ? document.querySelectorAll(".more > * > figure .chart, section > * > figure .chart")
    : []) {
    if (chart.closest("details:not(.more)")) continue;
    const isWhole = getComputedStyle(chart).breakInside === "avoid" && chart.offsetHeight < pageHeight;
    if (!chart.checkVisibility() || !isWhole) faults.push(`not printed whole: ${chart.textContent}`);
  }
  return faults;
}
