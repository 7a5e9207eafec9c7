"""The examples in the docs run, and their relative links resolve."""

import re
from pathlib import Path

import pytest

from mfcourse_cli import notebook_io

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in p.read_text("utf-8")], ids=lambda page: page.name
)
def test_examples_run(page, run_examples):
    run_examples(page)


@pytest.mark.parametrize("page", PAGES + notebook_io.list_lessons(), ids=lambda page: page.name)
def test_relative_links_resolve(page):
    text = page.read_text(encoding="utf-8")
    for name, anchor in re.findall(r"\]\(([\w./-]+\.[a-z]+)(?:#([\w-]+))?\)", text):
        assert (page.parent / name).exists()
        if anchor:
            headings = re.findall("^#+ (.*)", (page.parent / name).read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
