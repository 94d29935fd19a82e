"""A method that calls an edge wherever two variables are correlated enough."""

from statistics import correlation
from typing import Any


def correlations(rows: list[list[float]]) -> list[list[float]]:
    columns = list(zip(*rows))
    return [[correlation(x, y) for y in columns] for x in columns]


def fit(groups: list[list[list[float]]], settings: dict[str, Any]) -> dict[str, Any]:
    """Fits one replicate.

    Each group is a list of rows, or a NumPy array if this file imports NumPy. `settings` holds
    the study's `settings.*`, and `paired` and `seed`. `random` is already seeded.
    Return any of: edges, probabilities (a matrix per group), differential, p_value, numbers.
    """
    first, second = (correlations(group) for group in groups)
    cutoff = settings["cutoff"]
    gap = max(abs(a - b) for rows in zip(first, second) for a, b in zip(*rows))
    return {
        "edges": [[[abs(r) > cutoff for r in row] for row in m] for m in (first, second)],
        "differential": gap > 2 * cutoff,
        "numbers": {"largest_gap": gap},
    }
