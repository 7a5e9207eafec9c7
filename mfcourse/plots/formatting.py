"""Numbers as text, for figures and captions."""

import numpy as np


def format_number(x: float, decimals: int = 2) -> str:
    """Format `x` with `decimals` places and a Unicode minus sign; −0 is "0" and NaN is "?"."""
    # Round to 9 places first, so that a tie such as 0.125 is the same on every machine.
    return "?" if np.isnan(x) else f"{round(float(x), 9):z.{decimals}f}".replace("-", "−")
