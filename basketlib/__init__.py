"""Market basket analysis: baskets, the rules they obey, and the tree their items form."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from basketlib import datasets
from basketlib._base.errors import BasketError
from basketlib.applications.audit import audit_taxonomy, occasions
from basketlib.applications.compare import compare
from basketlib.applications.drift import Tracker, batches
from basketlib.applications.recommender import Recommender
from basketlib.applications.shelves import plan_shelves, walks
from basketlib.applications.shuffle import shuffle
from basketlib.applications.substitutes import substitutes
from basketlib.applications.summary import Summary, summarise
from basketlib.applications.unusual import precision_recall, unusual
from basketlib.baskets import Baskets
from basketlib.catalogue.pairs import PairCounts, pair_counts
from basketlib.distances import item_distances
from basketlib.linkage import merge_steps
from basketlib.mining.itemsets import Itemsets, frequent_itemsets
from basketlib.mining.rules import Rules, association_rules
from basketlib.partitions.baskets import PartitionedBaskets
from basketlib.reading.reader import read_baskets
from basketlib.samples.texts import words
from basketlib.scores import adjusted_rand, purity
from basketlib.searches import apriori_steps, fp_growth_steps, fp_tree_steps
from basketlib.simulation import simulate
from basketlib.sweeps import sweep
from basketlib.tree import Tree, build_tree, find_groups

if TYPE_CHECKING:
    from basketlib import plots as plots
    from basketlib import report as report
    from basketlib import widgets as widgets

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
    "compare",
    "datasets",
    "find_groups",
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
    "substitutes",
    "summarise",
    "sweep",
    "unusual",
    "walks",
    "words",
]


def __getattr__(name: str) -> ModuleType:
    # matplotlib and ipywidgets are slow to import, so they wait until they are wanted.
    if name in ("plots", "report", "widgets"):
        return import_module(f"basketlib.{name}")
    raise AttributeError(f"module 'basketlib' has no attribute {name!r}")
