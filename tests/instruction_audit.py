"""Find instructions to drag, type, upload or rate for which a page or a deck has no control."""

import json
import re

from bs4 import BeautifulSoup

_IMPERATIVE_PATTERN = re.compile(
    r"(?:^|[.?!:]\s+|\b(?:then|and|or|also|you can|last,)\s+)"
    r"(drag(?! (?:this|the) slider)|type|upload|rate)(?=[ .])",
    re.IGNORECASE,
)


def find_instruction_verbs(text):
    return {verb.lower() for verb in _IMPERATIVE_PATTERN.findall(text)}


def list_supported_verbs(plan):
    """Return the verbs for which the player of `plan`, with its form, has a control."""
    form_kind = plan.get("form", {}).get("kind")
    has_field = any(c.get("kind") == "text" or c.get("numeric") for c in plan["controls"])
    is_supported = {
        "drag": plan["handles"],
        "type": has_field or form_kind == "ratings",
        "upload": form_kind == "photo",
        "rate": form_kind in ("ratings", "table"),
    }
    return {verb for verb, supported in is_supported.items() if supported}


def _find_impossible_prose(container, plans):
    """Return the paragraphs that neither mention the notebook nor are beside their control."""
    elements = container.select("p, li, h2, h3, figure.explorer")
    figures = {
        index: plans[int(element.get("data-explorer") or element["data-frames"])]
        for index, element in enumerate(elements)
        if element.name == "figure"
    }
    texts = []
    for index, element in enumerate(elements):
        text = element.get_text()
        if index in figures or element.find_parent(["aside", "figure"]) or "notebook" in text:
            continue
        previous = [plan for other, plan in figures.items() if other < index][-1:]
        following = [plan for other, plan in figures.items() if other > index][:1]
        supported = set().union(*map(list_supported_verbs, previous + following))
        if find_instruction_verbs(text) - supported:
            texts.append(text)
    return texts


def _find_impossible_frame_texts(plan, texts):
    supported = list_supported_verbs(plan)
    return [text for text in {plan["alt"], *texts} if find_instruction_verbs(text) - supported]


def _parse_page(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def find_impossible_page_instructions(path):
    page = _parse_page(path)
    explorers = json.loads(page.find(id="site:data").string)["explorers"]
    texts = _find_impossible_prose(page.main, [explorer["plan"] for explorer in explorers])
    for explorer in explorers:
        frames = json.loads((path.parent / explorer["indexUrl"]).read_bytes()).values()
        texts += _find_impossible_frame_texts(explorer["plan"], (f["caption"] for f in frames))
    return texts


def find_impossible_slide_instructions(path):
    deck = _parse_page(path)
    recordings = json.loads(deck.find(id="frames").string)
    plans = [recording["plan"] for recording in recordings]
    texts = [t for slide in deck.select("section") for t in _find_impossible_prose(slide, plans)]
    for recording in recordings:
        labels = re.findall(r">([^<]+)</text>", "".join(recording["svg_lines"]))
        captions = [frame["caption"] for frame in recording["frames"]]
        texts += _find_impossible_frame_texts(recording["plan"], labels + captions)
    return texts
