"""scikit-learn's graphical lasso as a study method, with its penalty cross-validated."""

from typing import Any

import numpy as np
from sklearn.covariance import GraphicalLassoCV


def fit(groups: list[Any], settings: dict[str, Any]) -> dict[str, Any]:
    """An edge's score, for the AUC, is the size of its partial correlation."""
    data = groups[0]
    precision = GraphicalLassoCV().fit(data / data.std(axis=0)).precision_
    scale = np.sqrt(precision.diagonal())
    return {"edges": precision, "probabilities": abs(precision) / np.outer(scale, scale)}
