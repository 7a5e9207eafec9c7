// Paginate the slides, then initialise reveal.js.

// Match the page to the viewport's aspect ratio, clamped between 16:9 and 4:3.
function resizePages(targetHeight = (PAGE_WIDTH * document.documentElement.clientHeight) / document.documentElement.clientWidth) {
  const height = Math.min(Math.max(Math.floor(targetHeight), MIN_PAGE_HEIGHT), MAX_PAGE_HEIGHT);
  if (height === Reveal.getConfig().height || matchMedia("print").matches) return;
  document.body.style.setProperty("--height", `${height}px`);
  document.body.classList.add("measuring");
  document.querySelectorAll(".page > .body").forEach(fitFontSize);
  document.body.classList.remove("measuring");
  Reveal.configure({ height });
}

function handleSlideChange() {
  document.activeElement.blur();
  prefetchExplorerFrames(Reveal.getCurrentSlide());
}

addEventListener("load", async () => {
  await Promise.all([
    ...[...document.fonts].map(font => font.load()),
    ...showExplorers(),
  ]);
  document.querySelectorAll(".slides > section").forEach(paginateSlide);
  const counters = document.querySelectorAll("footer .count");
  counters.forEach((counter, i) => (counter.textContent = `${i + 1} / ${counters.length}`));

  await Reveal.initialize({
    width: PAGE_WIDTH, height: MIN_PAGE_HEIGHT, margin: 0, maxScale: 8, center: false, controls: false,
    transition: "none", hash: true, touch: false, scrollActivationWidth: null,
    plugins: [RevealNotes],
  });
  resizePages();
  addEventListener("resize", () => resizePages());
  addEventListener("beforeprint", () => resizePages(MIN_PAGE_HEIGHT));
  addEventListener("afterprint", () => resizePages());
  listenForSwipes();
  Reveal.on("slidechanged", handleSlideChange);
  handleSlideChange();
  initializeExplorers();
  document.body.classList.add("ready");
});
