"""Things to play with in a notebook. Each function returns a widget: end a cell with it."""

from importlib.util import find_spec

if find_spec("ipywidgets") is None:
    raise ImportError("basketlib's widgets need ipywidgets. Run: pip install ipywidgets")

from basketlib.widgets.applications import alarm_dial, basket_filler, time_slider
from basketlib.widgets.baskets import basket_editor, overlap
from basketlib.widgets.branches import tree_browser
from basketlib.widgets.differences import difference_viewer
from basketlib.widgets.labs import noise_lab, sparsity_lab
from basketlib.widgets.parts import split_lab
from basketlib.widgets.rules import rule_explorer
from basketlib.widgets.searches import apriori_player, fp_growth_player, fp_tree_player
from basketlib.widgets.trees import merge_player, tree_explorer
from basketlib.widgets.upload import file_reader

__all__ = [
    "alarm_dial",
    "apriori_player",
    "basket_editor",
    "basket_filler",
    "difference_viewer",
    "file_reader",
    "fp_growth_player",
    "fp_tree_player",
    "merge_player",
    "noise_lab",
    "overlap",
    "rule_explorer",
    "sparsity_lab",
    "split_lab",
    "time_slider",
    "tree_browser",
    "tree_explorer",
]
