"""Group rendered cells into slides."""

from dataclasses import dataclass, field

from bs4 import Tag

from ..rendering.cells import HEADING_TAGS


@dataclass
class Slide:
    heading: Tag | None = None
    blocks: list[Tag] = field(default_factory=list)  # paragraphs, formulas, figures and so on
    notes: list[Tag] = field(default_factory=list)
    fragment_count: int = 0

    @property
    def is_title(self) -> bool:
        """Whether the slide is an <h1> with at most a few lines of text."""
        is_text = all(block.name == "p" and not block.img for block in self.blocks)
        is_short = sum(len(block.get_text()) + 40 for block in self.blocks) < 360
        return self.heading is not None and self.heading.name == "h1" and is_text and is_short


def group_into_slides(cells: list[tuple[str, list[Tag]]]) -> list[Slide]:
    """Group `cells`, given as (slide type, blocks). If none starts a slide, each heading does."""
    has_slide_types = any(slide_type in ("slide", "subslide") for slide_type, _ in cells)
    slides = [Slide()]
    for slide_type, blocks in cells:
        if slide_type == "notes":
            slides[-1].notes += blocks
            continue
        if slide_type in ("slide", "subslide"):
            slides.append(Slide())
        slides[-1].fragment_count += slide_type == "fragment"
        for block in blocks:
            if block.name in HEADING_TAGS and not has_slide_types:
                slides.append(Slide())
            slide = slides[-1]
            if block.name in HEADING_TAGS and slide.heading is None and not slide.blocks:
                slide.heading = block
                continue
            if slide.fragment_count:
                block["class"] = " ".join([*block.get_attribute_list("class"), "fragment"])
                block["data-fragment-index"] = str(slide.fragment_count)
            slide.blocks.append(block)

    visible_slides: list[Slide] = []
    pending_notes: list[Tag] = []  # the notes of an empty slide move to the next slide
    for slide in slides:
        pending_notes += slide.notes
        if slide.heading is not None or slide.blocks:
            slide.notes, pending_notes = pending_notes, []
            visible_slides.append(slide)
    if visible_slides:
        visible_slides[-1].notes += pending_notes
    return visible_slides
