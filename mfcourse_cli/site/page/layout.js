// Page layout: the theme, the table of contents, copy buttons and horizontal overflow.

const root = document.documentElement;
const themeButton = document.querySelector(".bar .theme");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const isDarkTheme = () => (root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches);
const updateThemeButton = () => themeButton.setAttribute("aria-pressed", isDarkTheme());
themeButton.onclick = () => {
  writeStorage("mfcourse:theme", (root.dataset.theme = isDarkTheme() ? "light" : "dark"));
  updateThemeButton();
};
prefersDark.onchange = updateThemeButton;
updateThemeButton();

const contents = document.querySelector(".contents");
contents.addEventListener("click", ({ target }) => target.closest("a") && contents.togglePopover(false));
contents.scrollTop = contents.querySelector("[aria-current]")?.offsetTop - innerHeight / 3;

function highlightCurrentSection() {
  const headingsAbove = queryAll(".text h2[id]").filter(heading => heading.getBoundingClientRect().top < innerHeight / 3);
  queryAll("ul ul a", contents).forEach((link, i) => link.classList.toggle("current", i === headingsAbove.length - 1));
}
addEventListener("scroll", highlightCurrentSection, { passive: true });

for (const code of queryAll(".text pre > code")) {
  const block = code.parentElement;
  if (!block.parentElement.matches(".code")) {
    const wrapper = createElement("div", { class: "code" });
    block.replaceWith(wrapper);
    wrapper.append(block);
  }
  const button = createElement("button", { type: "button", class: "copy", "aria-live": "polite" }, "Copy");
  button.onclick = () => {
    getSelection().selectAllChildren(code); // navigator.clipboard is unavailable over plain HTTP
    button.textContent = document.execCommand("copy") ? "Copied" : "Not copied";
    getSelection().removeAllRanges();
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  block.after(button);
}

// A picture of several scenes has a second layout, with one below another.
const narrowViewport = matchMedia("screen and (width < 40rem)");
for (const image of queryAll("img[data-narrow-src]")) {
  const wideSource = image.src;
  const selectImageForViewport = () => (image.src = narrowViewport.matches ? image.dataset.narrowSrc : wideSource);
  narrowViewport.addEventListener("change", selectImageForViewport);
  selectImageForViewport();
}

// On a narrow viewport, Enlarge shows a wide image at a legible size in a scroll container.
for (const picture of queryAll("figure.picture > img, .explorer .mf-stage")) {
  const figure = picture.closest("figure");
  const plan = page.explorers[figure.dataset.explorer]?.plan;
  const [width] = plan?.size ?? [picture.getAttribute("width")];
  if (width < 700 || plan?.breakpoints.length) continue;
  const button = createElement("button", { type: "button", class: "enlarge", "aria-pressed": false }, "Enlarge");
  button.onclick = () => {
    button.setAttribute("aria-pressed", figure.classList.toggle("large"));
    updateScrollContainers();
  };
  (picture.closest(".mf-view") ?? figure).after(button);
}

// Scale each display formula to its container's width, down to 75%. Below that it scrolls.
let fittedWidth;
function fitFormulas() {
  if (fittedWidth === root.clientWidth) return;
  fittedWidth = root.clientWidth;
  const formulas = queryAll(".text .scrolls > math[display]");
  formulas.forEach(formula => (formula.style.fontSize = ""));
  const scales = formulas.map(formula => (formula.parentElement.clientWidth - 10) / formula.getBoundingClientRect().width);
  formulas.forEach((formula, i) => scales[i] > 0 && (formula.style.fontSize = `${clamp(scales[i], 0.75, 1)}em`));
}

// Make every element that overflows horizontally focusable, so that the keyboard can scroll it.
function updateScrollContainers() {
  fitFormulas();
  const isTooWide = element => element.getBoundingClientRect().width > element.closest("p, li, td, div").clientWidth;
  queryAll(".text .unbroken:not(.scrolls)").filter(isTooWide).forEach(formula => formula.classList.add("scrolls"));
  const containers = queryAll(".text :is(.scrolls, .code pre, pre.printed, figure.picture, .mf-view)");
  const isScrollable = containers.map(element => element.scrollWidth > element.clientWidth + 1 || element.matches(".result pre"));
  containers.forEach((element, i) => (isScrollable[i] ? (element.tabIndex = 0) : element.removeAttribute("tabindex")));
}

document.fonts.ready.then(() => {
  queryAll(".text math").filter(formula => formula.checkVisibility()).forEach(trimSquareRootWidths);
  // `.text` resizes with the window, and when a hint or a <details> is opened.
  new ResizeObserver(() => requestAnimationFrame(updateScrollContainers)).observe(document.querySelector(".text"));
  updateScrollContainers();
  document.body.classList.add("ready");
});
