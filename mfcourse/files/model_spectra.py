"""Load the singular values of a language model's weights and of their fine-tuning update."""

import numpy as np
import pandas as pd

from .paths import DATA_DIRECTORY


def load_model_spectra() -> dict[str, np.ndarray]:
    """Load the singular values of DistilBERT's query and value matrices, and of their updates.

    An update is the matrix after full fine-tuning on SST-2 minus the pretrained matrix.

    Returns
    -------
    dict of str to ndarray of shape (6, 768)
        The keys are "query update", "value update", "query weights" and "value weights". Row b
        has the singular values for transformer block b, in decreasing order.
    """
    table = pd.read_csv(DATA_DIRECTORY / "distilbert-spectra.csv.xz", index_col=["matrix", "block"])
    return {name: table.loc[name].to_numpy() for name in table.index.unique("matrix")}
