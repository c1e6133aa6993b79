"""Figures. Each function draws on `ax=`, or on a new figure, and returns the axes."""

from basketlib.plots.applications import changes, floor, precision_recall
from basketlib.plots.baskets import basket_matrix, interest, item_frequencies, overlap
from basketlib.plots.comparisons import gaps
from basketlib.plots.rules import rule_matrix, rule_network, rule_scatter
from basketlib.plots.searches import fp_tree, lattice
from basketlib.plots.style import panels, show
from basketlib.plots.sweeps import published, sweep_curves, sweep_map
from basketlib.plots.trees import branches, cophenetic, dendrogram, distance_map

__all__ = [
    "basket_matrix",
    "branches",
    "changes",
    "cophenetic",
    "dendrogram",
    "distance_map",
    "floor",
    "fp_tree",
    "gaps",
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
