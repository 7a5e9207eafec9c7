// Render a frame's tables as HTML tables.

function createTable({ headings, rows, align, title, min_row_count, empty_text, bars, bold }) {
  const createCells = (tag, texts) =>
    texts.map((cell, j) => createElement(tag, { class: align[j] === ">" ? "mf-right" : "", dir: "auto" }, cell));
  const body = rows.map((row, i) => {
    const rowElement = createElement("tr", { class: bold.includes(i) ? "mf-bold" : "" }, ...createCells("td", row));
    if (bars.length) rowElement.style.setProperty("--bar", `${100 * (bars[i] ?? 0)}%`);
    return rowElement;
  });
  const createFillerRow = (text, attributes) =>
    createElement("tr", { class: "mf-filler", ...attributes }, createElement("td", { colspan: headings.length }, text));
  if (!rows.length) body.push(createFillerRow(empty_text));
  while (body.length < min_row_count) body.push(createFillerRow("\u00a0", { "aria-hidden": true }));
  const head = headings.map((heading, j) => createCells(heading ? "th" : "td", headings)[j]);
  return createElement(
    "table", { class: bars.length ? "mf-bars" : "" },
    ...(title ? [createElement("caption", {}, title)] : []),
    createElement("thead", {}, createElement("tr", {}, ...head)),
    createElement("tbody", {}, ...body),
  );
}
