"""Render a table as an image, for a still."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from ..plots import fonts
from ..plots.labels import truncate_to_width
from ..plots.style import GREY, TEXT_COLOUR
from ..plots.text_images import render_text
from .tables import Table

FONT_SIZE, ROW_HEIGHT, COLUMN_GAP = 12, 38, 20  # points, pixels and pixels
BOLD_WIDTH_RATIO = 1.15  # of bold text to regular text
BAR_COLOUR, STRIPE_COLOUR = "#C4E3F6", "#F4F4F4"


def render_table(table: Table, width: int) -> Image.Image:
    """Render `table` as an image of `width` pixels, truncating the widest columns to fit."""
    table = table.format_cells()
    top = ROW_HEIGHT * bool(table.title)
    image = Image.new(
        "RGB",
        (width, top + ROW_HEIGHT * (1 + max(table.min_row_count, len(table.rows), 1))),
        "white",
    )
    canvas = ImageDraw.Draw(image)

    def draw_text(
        text: str, x: float, y: int, column_width: int, alignment: float, bold: bool = False
    ) -> None:
        """Draw `text` in the column that starts at `x`; `alignment` is 0 (left) to 1 (right)."""
        truncated = truncate_to_width(
            " ".join(text.split()), int(column_width / (BOLD_WIDTH_RATIO if bold else 1)), FONT_SIZE
        )
        text_image = render_text(truncated, FONT_SIZE, TEXT_COLOUR, bold)
        image.paste(
            text_image,
            (round(x + alignment * (column_width - text_image.width)), y + 6),
            text_image,
        )

    draw_text(table.title, 0, 0, width, 0.5, bold=True)
    lines = [table.headings, *table.rows]
    widths = _compute_column_widths(lines, width - COLUMN_GAP)
    for i, line in enumerate(lines, start=-1):
        y, x = top + ROW_HEIGHT * (i + 1), COLUMN_GAP
        if 0 <= i < len(table.bars):
            canvas.rectangle(
                (
                    COLUMN_GAP / 2,
                    y + 4,
                    COLUMN_GAP / 2 + table.bars[i] * (width - COLUMN_GAP),
                    y + ROW_HEIGHT - 4,
                ),
                BAR_COLOUR,
            )
        elif i > 0 and i % 2:
            canvas.rectangle(
                (COLUMN_GAP / 2, y, width - COLUMN_GAP / 2, y + ROW_HEIGHT), STRIPE_COLOUR
            )
        for cell, column_width, alignment_code in zip(line, widths, table.align):
            draw_text(
                cell,
                x,
                y,
                column_width - COLUMN_GAP,
                alignment_code == ">",
                bold=i < 0 or i in table.bold,
            )
            x += column_width
    canvas.line((COLUMN_GAP / 2, top + ROW_HEIGHT, width - COLUMN_GAP / 2, top + ROW_HEIGHT), GREY)
    if not table.rows:
        draw_text(table.empty_text, COLUMN_GAP, top + ROW_HEIGHT, width - COLUMN_GAP, 0)
    return image


def _compute_column_widths(lines: Sequence[Sequence[str]], width: int) -> list[int]:
    """Give narrow columns their required width, and divide the rest of `width` equally."""
    max_widths = [
        max(fonts.measure_text_width(cell, FONT_SIZE) for cell in column) for column in zip(*lines)
    ]
    required_widths = BOLD_WIDTH_RATIO * np.array(max_widths) + COLUMN_GAP + 3
    widths = required_widths * max(1, width / required_widths.sum())
    for index, j in enumerate(np.argsort(required_widths) if required_widths.sum() > width else []):
        widths[j] = min(required_widths[j], width / (len(required_widths) - index))
        width -= int(widths[j])
    return widths.astype(int).tolist()
