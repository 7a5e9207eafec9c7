"""Open and inspect the site's pages in Chromium or Firefox."""

import contextlib

from axe_playwright_python.sync_playwright import Axe

from tools import lab
from tools.pages import open_page

PHONE, LAPTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 800}

# Moves each control to its limits, and returns the captions of the explorers that do not change.
FIND_UNRESPONSIVE_EXPLORERS_SCRIPT = """async () => {
    const unresponsive = [];
    for (const figure of document.querySelectorAll('.explorer')) {
        const states = new Set();
        const recordState = async () => {
            while (figure.querySelector('[aria-busy=true]'))
                await new Promise(requestAnimationFrame);
            await figure.querySelector('.mf-picture img')?.decode();
            states.add(figure.querySelector('.mf-caption').textContent);
            states.add(figure.querySelector('.mf-view').innerHTML);
        };
        const pressKey = (control, key) =>
            control.dispatchEvent(new KeyboardEvent('keydown', {key}));
        figure.scrollIntoView();
        await recordState();
        const controls = `[type=range], [role=slider], .mf-controls select,
            .form tr:first-child td:nth-child(2) select,
            .mf-controls button:not(.mf-play, .mf-download)`;
        for (const control of figure.querySelectorAll(controls)) {
            if (control.matches('button')) control.click();
            else if (control.matches('select')) {
                control.selectedIndex = control.length - 1;
                control.dispatchEvent(new Event('change', {bubbles: true}));
            } else {
                pressKey(control, 'End');
                await recordState();
                pressKey(control, 'Home');
                pressKey(control, 'ArrowRight');
            }
            await recordState();
        }
        if (states.size < 3 || figure.querySelector('.mf-notice').textContent)
            unresponsive.push(figure.querySelector('.mf-caption').textContent);
    }
    return unresponsive;
}"""
FIND_DEFECTS_SCRIPT = r"""() => {
    const root = document.documentElement, defects = [];
    if (root.scrollWidth > root.clientWidth) {
        const wide = [...document.querySelectorAll('.text > *, .opening')]
            .filter(part => part.getBoundingClientRect().left + part.scrollWidth > root.clientWidth
                && getComputedStyle(part).overflowX === 'visible');
        defects.push(`scrolls sideways: ${wide.map(part => part.textContent.slice(0, 60))}`);
    }
    for (const image of document.querySelectorAll('main img'))
        if (!image.naturalWidth || image.alt.length < 5) defects.push(`picture ${image.src}`);
    const prose = document.querySelector('main').cloneNode(true);
    prose.querySelectorAll('pre, code, .explorer, .output').forEach(part => part.remove());
    const latex = prose.textContent.match(/\\[a-zA-Z|]+|[_^]\{|\*\*/);
    if (latex || prose.querySelector('merror')) defects.push(`raw LaTeX ${latex}`);
    return defects;
}"""


def find_accessibility_violations(page):
    violations = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    serious = [rule for rule in violations if rule["impact"] in ("serious", "critical")]
    return [(rule["id"], rule["nodes"][0]["html"][:200]) for rule in serious]


def _is_local_url(url, site_url):
    return url.startswith((site_url, "blob:", "data:", "about:"))


@contextlib.contextmanager
def visit_page(browser, site_url, filename, viewport=LAPTOP, **options):
    """Open a page in Chromium, and assert that it raises no error and requests no other host."""
    context, errors = browser.new_context(viewport=viewport, **options), []
    context.set_default_timeout(lab.TIMEOUT_SECONDS * 1000)
    context.on(
        "request", lambda request: _is_local_url(request.url, site_url) or errors.append(request)
    )
    context.on("weberror", lambda error: errors.append(error.error))
    context.on(
        "console", lambda message: "Security Policy" in message.text and errors.append(message.text)
    )
    with contextlib.closing(context):
        open_page(page := context.new_page(), site_url + filename)
        yield page
    assert not errors, errors


@contextlib.contextmanager
def visit_page_in_firefox(tab, site_url, filename, viewport=PHONE):
    tab.goto("about:blank")
    tab.errors.clear()
    tab.requests.clear()
    tab.set_viewport_size(viewport)
    open_page(tab, site_url + filename)
    yield tab
    assert not tab.errors, tab.errors
    assert [url for url in tab.requests if not _is_local_url(url, site_url)] == []
