// Split a slide that overflows: between blocks, list items, rows or lines, or else between words.

const INDIVISIBLE = "img, svg, math, thead, tr, style, .unbroken, .explorer";

// Yield the possible break points in `parent` in document order, each as a Range around the content after it.
function* findBreakPoints(parent, pageHeight, isLeading = true) {
  for (const node of parent.childNodes) {
    const range = new Range();
    if (node instanceof Text) {
      for (const { index } of node.data.matchAll(parent.closest("pre") ? /(?<=\n)[^]/g : /(?<=\s)\S/g)) {
        range.setStart(node, index);
        range.setEnd(node, index + 1);
        yield range.cloneRange();
      }
    } else if (node instanceof Element && !node.matches("style")) {
      const isFirst = !node.previousElementSibling || node.previousElementSibling.matches("style, thead, caption");
      range.selectNode(node);
      const isBlock = !/^(inline|math)/.test(getComputedStyle(node).display);
      if (parent.closest("pre") ? node.previousSibling?.data?.endsWith("\n") : isBlock && !isFirst) yield range;
      // A block that fits on an empty slide is not split, unless it is a list.
      const isDivisible = (isLeading && isFirst) || node.matches("ul, ol") || node.offsetHeight > pageHeight || parent.closest("pre");
      if (isDivisible && !node.matches(INDIVISIBLE)) yield* findBreakPoints(node, pageHeight, isLeading && isFirst);
    }
  }
}

// Copy list numbering, table headers and row-spanning cells from `firstPart` of a split element to `secondPart`.
function copyListAndTableContext(firstPart, secondPart) {
  if (secondPart.matches("ol")) secondPart.start = firstPart.start + firstPart.children.length - secondPart.firstElementChild.matches(".rest");
  secondPart.prepend(...[...firstPart.querySelectorAll(":scope > :is(style, thead)")].map(element => element.cloneNode(true)));
  if (secondPart.matches("tbody")) {
    const spanningCells = [...firstPart.rows].flatMap((row, i) =>
      [...row.cells].flatMap(cell => {
        const rowSpan = i + cell.rowSpan - firstPart.rows.length;
        return rowSpan > 0 ? [Object.assign(cell.cloneNode(true), { rowSpan })] : [];
      }),
    );
    secondPart.rows[0].prepend(...spanningCells);
  }
}

// Move the overflow of `section` to a new slide and return that slide, or null if there is no break point.
function splitSlide(section) {
  const body = section.querySelector(".body");
  const { bottom, height } = body.getBoundingClientRect();
  let range = null;
  for (const breakPoint of findBreakPoints(body, height)) {
    if (range && breakPoint.getBoundingClientRect().top > bottom - 16) break;
    range = breakPoint;
  }
  if (!range) return null;

  const firstParts = [];
  for (let node = range.startContainer; node !== body; node = node.parentNode) {
    if (node instanceof Element) firstParts.unshift(node);
  }
  range.setEnd(body, body.childNodes.length);
  const overflow = range.extractContents();
  let descendant = overflow;
  const secondParts = firstParts.map(() => (descendant = descendant.firstElementChild));
  secondParts.forEach(part => part.classList.add("rest"));
  secondParts.forEach((part, i) => copyListAndTableContext(firstParts[i], part));

  const nextSection = section.cloneNode(true);
  nextSection.classList.add("continued");
  nextSection.querySelector(".body").replaceChildren(overflow);
  section.after(nextSection);
  return nextSection;
}
