"""Figures. Each function draws on `ax=`, or on a new figure, and returns the axes."""

from basketlib.display.plots.baskets import basket_matrix, interest, overlap
from basketlib.display.plots.style import panels, show
from basketlib.display.plots.sweeps import published, sweep_curves, sweep_map
from basketlib.display.plots.trees import cophenetic, dendrogram, distance_map

__all__ = [
    "basket_matrix",
    "cophenetic",
    "dendrogram",
    "distance_map",
    "interest",
    "overlap",
    "panels",
    "published",
    "show",
    "sweep_curves",
    "sweep_map",
]
