"""The latency from a key press or a drag to the next paint, measured in the browser."""

import statistics

from playwright.sync_api import Locator

_TIME_NEXT_PAINT_SCRIPT = """(cell, eventType) => { window.paintLatency = new Promise(resolve => {
    let inputTime;
    const once = {once: true, capture: true};
    window.addEventListener(eventType, event => inputTime = event.timeStamp, once);
    // A task queued from an animation frame runs once that frame is painted.
    const onUpdate = () => requestAnimationFrame(
        () => setTimeout(() => resolve(performance.now() - inputTime)));
    const markup = !cell.querySelector('img') && cell.querySelector('.mf-caption');
    // Every frame replaces the caption's text node, also one that changes only a canvas.
    const observer = new MutationObserver(() => { observer.disconnect(); onUpdate(); });
    if (markup) observer.observe(markup, {childList: true});
    else cell.addEventListener('load', onUpdate, once);
    setTimeout(resolve, 4000, null);  // some inputs do not change the image
}) }"""

# The arrow key that moves a native or ipywidgets slider away from its limit; otherwise false.
_REVERSE_KEY_SCRIPT = """slider => {
    const readNumber = (name, aria) =>
        Number(slider[name] ?? slider.getAttribute(`aria-value${aria}`));
    const value = readNumber('value', 'now');
    if (value === readNumber('max', 'max')) return 'ArrowLeft';
    return value === readNumber('min', 'min') && 'ArrowRight';
}"""
PRESS_INTERVAL_MS = 120  # from a paint to the next input
DRAG_STEP = 0.03  # of a slider's width


def measure_slider_latency(cell: Locator, press_count: int = 12, key: str = "ArrowRight") -> float:
    """Return the median latency in seconds over `press_count` presses on `cell`'s first slider."""
    slider = cell.get_by_role("slider").first
    slider.focus()
    latencies_ms = []
    for _ in range(press_count):
        key = slider.evaluate(_REVERSE_KEY_SCRIPT) or key
        cell.page.wait_for_timeout(PRESS_INTERVAL_MS)
        cell.evaluate(_TIME_NEXT_PAINT_SCRIPT, "keydown")
        cell.page.keyboard.press(key)
        latencies_ms.append(cell.page.evaluate("window.paintLatency"))
    return _compute_median_seconds(latencies_ms)


def measure_drag_latency(cell: Locator, move_count: int = 12) -> float:
    """Return the median latency in seconds of `move_count` pointer moves on `cell`'s first slider.

    The cache of `cell.player` is emptied before each move, so Python computes every frame.
    """
    slider, mouse = cell.get_by_role("slider").first, cell.page.mouse
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    assert box is not None
    y = box["y"] + box["height"] / 2
    xs = [box["x"] + box["width"] * (0.2 + i * DRAG_STEP) for i in range(move_count + 1)]
    mouse.move(xs[0], y)
    mouse.down()
    latencies_ms = []
    for x in xs[1:]:
        cell.page.wait_for_timeout(PRESS_INTERVAL_MS)
        cell.evaluate("figure => figure.player.cache.clear()")
        cell.evaluate(_TIME_NEXT_PAINT_SCRIPT, "pointermove")
        mouse.move(x, y)
        latencies_ms.append(cell.page.evaluate("window.paintLatency"))
    mouse.up()
    return _compute_median_seconds(latencies_ms)


def _compute_median_seconds(latencies_ms: list[float | None]) -> float:
    return statistics.median(latency for latency in latencies_ms if latency) / 1000
