// Fit each slide's content to the page: reduce the font size, or else split the slide.

const [PAGE_WIDTH, MIN_PAGE_HEIGHT, MAX_PAGE_HEIGHT] = [1280, 720, 960]; // pixels
const MIN_FIGURE_SCALE = 0.6; // relative to the figure's size when it is alone on a slide
const MIN_FONT_SCALE = 0.82;
const MIN_CODE_FONT_SIZE = 18; // pixels; lines that need less are wrapped

// The width in pixels that the style or attributes of `image` specify, or 0 if they specify no size.
function measureSpecifiedWidth(image) {
  const getCssLength = name => image.style[name] || (image.getAttribute(name) ?? "").replace(/^[\d.]+$/, "$&px");
  const [width, height, maxWidth] = [getCssLength("width"), getCssLength("height"), image.style.maxWidth];
  if (!width && !height && !maxWidth) return 0;
  image.style.cssText = "flex: none; width: auto; height: auto"; // the fallback for an invalid length
  Object.assign(image.style, { width: width || "auto", height: width ? "auto" : height || "auto", maxWidth });
  const specifiedWidth = image.offsetWidth;
  image.removeAttribute("style");
  image.removeAttribute("height");
  return specifiedWidth;
}

// A figure's box spans the slide, so its size is set through max-height and `object-fit: contain`.
function limitFigureSizes(body) {
  for (const figure of body.querySelectorAll(":scope > img")) {
    const [width, height] = [figure.naturalWidth, figure.naturalHeight];
    const specifiedWidth = measureSpecifiedWidth(figure);
    if (specifiedWidth) figure.setAttribute("width", specifiedWidth);
    const maxWidth = Math.min(specifiedWidth || 2 * width, body.clientWidth);
    const maxHeight = (height * maxWidth) / width;
    figure.style.maxHeight = `${maxHeight}px`;
    figure.style.minHeight = `${MIN_FIGURE_SCALE * Math.min(maxHeight, 560)}px`;
  }
  for (const view of body.querySelectorAll(".mf-view")) view.style.minHeight = `${computeMinViewHeight(view, MIN_FIGURE_SCALE)}px`;
}

// Whether a figure in `body` is scaled too far down for its labels. A 13 pt label is 21.7 pixels
// in the image, and must be 18 on a 1280 x 720 or 1024 x 768 screen.
function hasIllegibleFigure(body) {
  const minScale = Math.min(body.parentNode.offsetHeight / 865, 1.04);
  return [...body.querySelectorAll(":scope > img, .mf-stage")].some(figure => {
    const [width, height] = [figure.naturalWidth ?? figure.dataset.width, figure.naturalHeight ?? figure.dataset.height];
    const maxWidth = Math.min(figure.offsetWidth, Number(figure.getAttribute("width")) || Infinity);
    return figure.offsetHeight + 1 < height * Math.min(minScale, maxWidth / width);
  });
}

// Limit each <pre>'s font size by its longest line, so that one long line does not shrink the whole slide.
function limitCodeFontSizes(body) {
  for (const pre of body.querySelectorAll(":scope > pre")) {
    const maxLineLength = pre.textContent.split("\n").reduce((max, line) => Math.max(max, line.length), 1);
    const fontSize = pre.offsetWidth / (0.605 * maxLineLength + 2.2); // 0.605 em per character, 2.2 em of padding
    pre.style.setProperty("--max-font-size", `${Math.max(fontSize, MIN_CODE_FONT_SIZE)}px`);
  }
}

const hasVerticalOverflow = body => body.scrollHeight > body.clientHeight + 1;

function hasOverflow(body) {
  return [body, ...body.children].some(block => block.scrollWidth > block.clientWidth + 1) || hasVerticalOverflow(body);
}

// Decrease --fit from 1 to `minScale` until `needsReduction(body)` is false. Return whether that succeeded.
function reduceFontSize(body, minScale, needsReduction = hasOverflow) {
  for (let scale = 1; scale > minScale - 0.001; scale -= 0.03) {
    body.style.setProperty("--fit", scale.toFixed(2));
    if (!needsReduction(body)) return true;
  }
  return false;
}

// Set the font scale of `body` for the current page height.
function fitFontSize(body) {
  body.classList.remove("scrolls");
  body.style.setProperty("--fit", 1.3);
  const isSparse = !body.querySelector("img, .explorer") && !hasOverflow(body);
  if (isSparse) return body.style.setProperty("--fit", 1.12);
  reduceFontSize(body, MIN_FONT_SCALE, () => hasOverflow(body) || hasIllegibleFigure(body));
  if (hasOverflow(body)) body.classList.toggle("scrolls", !reduceFontSize(body, 0.3));
}

// Runs once, at MIN_PAGE_HEIGHT, so that slide numbers are equal on every screen and in the speaker view.
function paginateSlide(section) {
  trimSquareRootWidths(section.querySelector(".page"));
  limitFigureSizes(section.querySelector(".body"));
  limitCodeFontSizes(section.querySelector(".body"));
  while (section) {
    const body = section.querySelector(".body");
    body.style.setProperty("--fit", MIN_FONT_SCALE);
    const needsSplit = hasVerticalOverflow(body);
    body.style.setProperty("--fit", 0.91);
    section = needsSplit && splitSlide(section);
    fitFontSize(body);
  }
}
