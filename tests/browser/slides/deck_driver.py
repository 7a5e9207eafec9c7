"""Step through a deck in Chromium or Firefox, and find its layout defects."""

import contextlib

# The minimum height, in pixels, of a figure's 13 pt labels.
MIN_LABEL_HEIGHT_BY_VIEWPORT = {(1280, 720): 14, (1024, 768): 18}

# Returns the current slide's defects. Sizes are in viewport pixels.
FIND_DEFECTS_SCRIPT = r"""minLabel => {
    const slide = Reveal.getCurrentSlide(), scale = Reveal.getScale(), defects = [];
    const body = slide.querySelector('.body'), bounds = body.getBoundingClientRect();
    const page = slide.querySelector('.page').getBoundingClientRect();
    if ([page.left, page.top, page.right - innerWidth, page.bottom - innerHeight]
        .some(gap => Math.abs(gap) > 1)) defects.push('not the size of the screen');
    if (slide.matches('.continued')) defects.push('too much for one slide');
    if (!slide.querySelector('.page > :is(h1, h2, h3)')) defects.push('no heading');
    const parts = ':not(math *, svg *, style, .unbroken, .mf-handle, math:not([display]))';
    for (const part of body.querySelectorAll(parts)) {
        const box = part.getBoundingClientRect();
        if (box.width && (box.left < bounds.left - 2 || box.right > bounds.right + 2
            || box.top < bounds.top - 4 || box.bottom > bounds.bottom + 4
            || (part.clientWidth && part.scrollWidth > part.clientWidth + 2
                && !part.querySelector('.mf-handle'))))
            defects.push(`${part.localName} overflows`);
        if (part.matches('img, svg')) {
            const {width, height} = part.viewBox?.baseVal
                ?? {width: part.naturalWidth, height: part.naturalHeight};
            const zoom = Math.min(box.width / width, box.height / height);
            const size = (13 / 72) * 120 * zoom;  // rendered at 120 dpi
            if (!(size >= minLabel - 0.05))
                defects.push(`figure with labels of ${size.toFixed(1)} px at ${innerWidth}`);
        } else if (part.textContent.trim()) {
            const size = parseFloat(getComputedStyle(part).fontSize) * scale;
            if (size < 14) defects.push(`${part.localName} with type of ${size.toFixed(1)} px`);
        }
    }
    const prose = slide.cloneNode(true);
    prose.querySelectorAll('pre, .explorer, .output').forEach(part => part.remove());
    const latex = prose.textContent.match(/\\[a-zA-Z|]+|[_^]\{|\$[^\d\s]|\*\*/);
    if (latex || slide.querySelector('merror')) defects.push(`raw LaTeX ${latex}`);
    const compound = 'msub, msup, munder, mover, mfrac, mroot, msubsup, munderover';
    for (const part of slide.querySelectorAll(compound))
        if (part.children.length !== (part.matches('msubsup, munderover') ? 3 : 2))
            defects.push(`${part.localName} with ${part.children.length} parts`);
    return [...new Set(defects)];
}"""
CONTROLS_SCRIPT = (
    "[...document.querySelectorAll('section.present .mf-controls :is(input, button, select)')]"
)
# Waits for the slide's explorers to finish updating, and returns a checksum of their HTML.
EXPLORER_CHECKSUM_SCRIPT = """async () => {
    const slide = Reveal.getCurrentSlide();
    while (slide.querySelector('[aria-busy=true]')) await new Promise(requestAnimationFrame);
    const html = [...slide.querySelectorAll('.mf-view')].map(view => view.innerHTML).join();
    return [...html].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) | 0, 0);
}"""


def open_deck(page, path):
    page.goto(path.as_uri())
    page.wait_for_function("() => document.body.matches('.ready')")


@contextlib.contextmanager
def open_deck_in_chromium(browser, path, **options):
    """Open a deck in Chromium, and assert that it makes no request and raises no error."""
    context, errors = browser.new_context(viewport={"width": 1280, "height": 720}, **options), []
    allowed_prefixes = (path.as_uri(), "data:", "about:")
    context.set_default_timeout(60_000)
    context.on("request", lambda r: r.url.startswith(allowed_prefixes) or errors.append(r.url))
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda m: m.type == "error" and errors.append(m.text))
    page = context.new_page()
    open_deck(page, path)
    yield page
    context.close()
    assert not errors, errors


@contextlib.contextmanager
def open_deck_in_firefox(tab, path):
    tab.errors.clear()
    tab.requests.clear()
    open_deck(tab, path)
    yield tab
    assert not tab.errors, tab.errors
    assert not [url for url in tab.requests if not url.startswith((path.as_uri(), "data:"))]


def get_slide_index(page):
    return page.evaluate("Reveal.getIndices().h")


def do_controls_update_explorer(page):
    """Return whether the slide's controls, if any, change its explorer but not the slide index."""
    control_types = page.evaluate(
        f"{CONTROLS_SCRIPT}.map(c => c.matches('.mf-play') ? 'play' : c.type)"
    )
    if not control_types:
        return True
    checksums, slide_index = {page.evaluate(EXPLORER_CHECKSUM_SCRIPT)}, get_slide_index(page)
    keys = {"range": ["End", "Home", "ArrowRight"], "select-one": ["End", "Home"]}
    keys |= dict.fromkeys(["button", "submit"], ["Enter"])
    for i, control_type in enumerate(control_types):
        for key in keys.get(control_type, []):
            page.evaluate(f"{CONTROLS_SCRIPT}[{i}].focus()")
            page.keyboard.press(key)
            checksums.add(page.evaluate(EXPLORER_CHECKSUM_SCRIPT))
        if control_type == "range" and page.evaluate(f"{CONTROLS_SCRIPT}[{i}].value") != "1":
            return False
    return get_slide_index(page) == slide_index and len(checksums) > 1


def resize_viewport(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.wait_for_function(
        "([w, h]) => Reveal.getScale() === w / 1280 && Reveal.getConfig().height === 1280 * h / w",
        arg=[width, height],
    )


def find_deck_defects(page):
    """Return the defects by slide number, stepping through the deck in each viewport."""
    defects = {}
    for viewport_index, (viewport, min_label_height) in enumerate(
        MIN_LABEL_HEIGHT_BY_VIEWPORT.items()
    ):
        resize_viewport(page, *viewport)
        page.evaluate("Reveal.slide(0)")
        for number in range(page.evaluate("Reveal.getTotalSlides()")):
            assert get_slide_index(page) == number
            page.evaluate("() => { while (Reveal.nextFragment()); }")
            slide_defects = page.evaluate(FIND_DEFECTS_SCRIPT, min_label_height)
            if viewport_index == 0 and not do_controls_update_explorer(page):
                slide_defects.append("controls that do not work")
            if slide_defects:
                defects[number + 1] = sorted({*defects.get(number + 1, []), *slide_defects})
            page.keyboard.press("PageDown")
    return defects
