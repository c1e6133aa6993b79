"""Market basket analysis: baskets, the rules they obey, and the tree their items form."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from basketlib.analysis.hierarchy.distances import item_distances
from basketlib.analysis.hierarchy.scores import adjusted_rand, purity
from basketlib.analysis.hierarchy.steps import merge_steps
from basketlib.analysis.hierarchy.tree import Tree, build_tree
from basketlib.analysis.mining.itemsets import Itemsets, frequent_itemsets
from basketlib.analysis.mining.rules import Rules
from basketlib.analysis.mining.splitting import association_rules
from basketlib.analysis.mining.steps import apriori_steps, fp_growth_steps, fp_tree_steps
from basketlib.data.baskets import Baskets
from basketlib.data.errors import BasketError
from basketlib.data.pairs import PairCounts, pair_counts
from basketlib.sources import datasets
from basketlib.sources.partitioned import PartitionedBaskets
from basketlib.sources.reading.reader import read_baskets
from basketlib.sources.shuffling import shuffle
from basketlib.sources.simulation import simulate
from basketlib.sources.texts import words
from basketlib.uses.audit import audit_taxonomy, occasions
from basketlib.uses.drift import Tracker, batches
from basketlib.uses.recommender import Recommender
from basketlib.uses.shelves import plan_shelves, walks
from basketlib.uses.summary import Summary, summarise
from basketlib.uses.sweeps import sweep
from basketlib.uses.unusual import precision_recall, unusual

if TYPE_CHECKING:
    from basketlib.display import plots as plots
    from basketlib.display import report as report
    from basketlib.display import widgets as widgets

__version__ = "0.1.0"

__all__ = [
    "BasketError",
    "Baskets",
    "Itemsets",
    "PairCounts",
    "PartitionedBaskets",
    "Recommender",
    "Rules",
    "Summary",
    "Tracker",
    "Tree",
    "adjusted_rand",
    "apriori_steps",
    "association_rules",
    "audit_taxonomy",
    "batches",
    "build_tree",
    "datasets",
    "fp_growth_steps",
    "fp_tree_steps",
    "frequent_itemsets",
    "item_distances",
    "merge_steps",
    "occasions",
    "pair_counts",
    "plan_shelves",
    "precision_recall",
    "purity",
    "read_baskets",
    "shuffle",
    "simulate",
    "summarise",
    "sweep",
    "unusual",
    "walks",
    "words",
]


def __getattr__(name: str) -> ModuleType:
    # matplotlib and ipywidgets are slow to import, so they wait until they are wanted.
    if name in ("plots", "report", "widgets"):
        return import_module(f"basketlib.display.{name}")
    raise AttributeError(f"module 'basketlib' has no attribute {name!r}")
