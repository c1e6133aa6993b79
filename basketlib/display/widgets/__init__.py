"""Things to play with in a notebook. Each function returns a widget: end a cell with it."""

from importlib.util import find_spec

if find_spec("ipywidgets") is None:
    raise ImportError("basketlib's widgets need ipywidgets. Run: pip install ipywidgets")

from basketlib.display.widgets.baskets import basket_editor, overlap
from basketlib.display.widgets.branches import tree_browser
from basketlib.display.widgets.labs import noise_lab, sparsity_lab
from basketlib.display.widgets.parts import split_lab
from basketlib.display.widgets.rules import rule_explorer
from basketlib.display.widgets.searches import apriori_player, fp_growth_player, fp_tree_player
from basketlib.display.widgets.trees import merge_player, tree_explorer
from basketlib.display.widgets.upload import file_reader
from basketlib.display.widgets.uses import alarm_dial, basket_filler, time_slider

__all__ = [
    "alarm_dial",
    "apriori_player",
    "basket_editor",
    "basket_filler",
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
