// Set each <msqrt>'s width to its content. Chromium reserves the width of the font's largest radical glyph.
function trimSquareRootWidths(element) {
  for (const root of [...element.querySelectorAll("msqrt")].reverse()) {
    const width = root.lastElementChild.getBoundingClientRect().right - root.getBoundingClientRect().left;
    root.style.width = `${width / parseFloat(getComputedStyle(root).fontSize) + 0.08}em`;
  }
}
