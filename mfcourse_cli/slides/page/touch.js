// Swipe navigation. The handler in reveal.js would also treat a pinch, or a pan of a zoomed slide, as a swipe.

const MIN_SWIPE_DISTANCE = 60; // pixels

function listenForSwipes() {
  let start = null;
  addEventListener("touchstart", ({ touches, target }) => {
    const isZoomed = visualViewport.scale > 1.01;
    const isOtherGesture = touches.length > 1 || isZoomed || target.closest(".explorer, .scrolls");
    start = isOtherGesture ? null : { x: touches[0].screenX, y: touches[0].screenY };
  });
  addEventListener("touchend", ({ changedTouches: [end] }) => {
    if (!start) return;
    const [deltaX, deltaY] = [end.screenX - start.x, end.screenY - start.y];
    if (Math.abs(deltaX) > Math.max(MIN_SWIPE_DISTANCE, 2 * Math.abs(deltaY))) deltaX < 0 ? Reveal.next() : Reveal.prev();
    start = null;
  });
}
