"""Folding in: the ridge regression for one new user, with the items fixed. Needs only NumPy."""

import numpy as np


def solve_fold_in(
    Q: np.ndarray, y: np.ndarray, reg: float, bias_reg: float
) -> tuple[np.ndarray, float]:
    """Return the p and b that minimise ‖y − b − Q p‖² + reg ‖p‖² + bias_reg b².

    `Q` has a row for each rated item, and `y` holds the ratings minus the mean and the item biases.
    An infinite `bias_reg` fixes b at 0. Among several minimisers, the one of least norm is used.
    """
    has_bias = bias_reg < np.inf
    X = np.column_stack([np.full(len(Q), float(has_bias)), Q])
    penalties = np.array([bias_reg if has_bias else 0] + [reg] * Q.shape[1])
    stacked = np.vstack([X, np.diag(np.sqrt(penalties))])
    solution = np.linalg.lstsq(stacked, np.concatenate([y, np.zeros(len(penalties))]))[0]
    return solution[1:], float(solution[0]) if has_bias else 0.0
