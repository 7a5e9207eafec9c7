"""The learning curves of a fit, recorded as it runs."""

import numpy as np
import pandas as pd

from .factors import Factors
from .matrix import RatingMatrix, get_entry_indices


class HistoryRecorder:
    """Collects a row of scores per epoch. Its inputs are standardised, and its scores are not."""

    def __init__(self, matrix: RatingMatrix, probe: pd.DataFrame | None) -> None:
        self.matrix, self.rows = matrix, list[dict[str, float]]()
        self.bounds = matrix.standardise_ratings(matrix.scale).tolist()
        self.actual = {"train": matrix.R.data}
        self.probe_indices = None
        if probe is not None:
            i, j = matrix.users.get_indexer(probe["user"]), matrix.items.get_indexer(probe["item"])
            self.probe_indices = i, j
            self.actual["probe"] = matrix.standardise_ratings(probe["rating"].to_numpy(dtype=float))
        self.running_means = dict.fromkeys(self.actual, np.zeros(1, matrix.R.dtype))

    def record_epoch_metrics(self, factors: Factors, reg: float, bias_reg: float) -> None:
        """Record the objective and the RMSEs after an epoch of ALS or SGD."""
        fitted = factors.at(*get_entry_indices(self.matrix.R))
        L = compute_objective(self.actual["train"] - fitted, factors, reg, bias_reg)
        predictions = self._predict_train_and_probe(factors, fitted)
        scores = {name: self._compute_rmse(name, values) for name, values in predictions.items()}
        self.rows.append({"objective": L * self.matrix.unit**2, **scores})

    def record_gibbs_sample_metrics(
        self, factors: Factors, fitted: np.ndarray, draw_count: int
    ) -> None:
        """Record the RMSEs of a Gibbs draw, and of the mean of the last `draw_count` draws."""
        row = {}
        for name, predicted in self._predict_train_and_probe(factors, fitted).items():
            mean = self.running_means[name]
            self.running_means[name] = mean + (predicted - mean) / draw_count
            row[f"{name}_draw"] = self._compute_rmse(name, predicted)
            row[name] = self._compute_rmse(name, self.running_means[name])
        self.rows.append(row)

    def build_history_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, index=pd.RangeIndex(1, len(self.rows) + 1, name="sweep"))

    def _predict_train_and_probe(
        self, factors: Factors, fitted: np.ndarray
    ) -> dict[str, np.ndarray]:
        if self.probe_indices is None:
            return {"train": fitted}
        return {"train": fitted, "probe": factors.append_zero_rows().at(*self.probe_indices)}

    def _compute_rmse(self, set_name: str, predicted: np.ndarray) -> float:
        errors = predicted.clip(*self.bounds) - self.actual[set_name]
        return self.matrix.unit * float(np.sqrt(np.square(errors).mean()))


def compute_objective(e: np.ndarray, factors: Factors, reg: float, bias_reg: float) -> float:
    """Return L = Σ e² + reg (‖P‖² + ‖Q‖²) + bias_reg (‖b‖² + ‖c‖²), for the errors `e`."""
    errors, P, Q, b, c = (float(np.square(x).sum()) for x in (e, *factors))
    return errors + reg * (P + Q) + (bias_reg * (b + c) if b + c else 0)
