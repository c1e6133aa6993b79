"""Figures. Each function draws on `ax=`, or on a new figure, and returns the axes."""

from basketlib.display.plots.baskets import basket_matrix, interest, item_frequencies, overlap
from basketlib.display.plots.rules import rule_matrix, rule_network, rule_scatter
from basketlib.display.plots.searches import fp_tree, lattice
from basketlib.display.plots.style import panels, show
from basketlib.display.plots.sweeps import published, sweep_curves, sweep_map
from basketlib.display.plots.trees import branches, cophenetic, dendrogram, distance_map
from basketlib.display.plots.uses import changes, floor, precision_recall

__all__ = [
    "basket_matrix",
    "branches",
    "changes",
    "cophenetic",
    "dendrogram",
    "distance_map",
    "floor",
    "fp_tree",
    "interest",
    "item_frequencies",
    "lattice",
    "overlap",
    "panels",
    "precision_recall",
    "published",
    "rule_matrix",
    "rule_network",
    "rule_scatter",
    "show",
    "sweep_curves",
    "sweep_map",
]
