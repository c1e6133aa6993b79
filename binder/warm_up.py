"""Call every compiled kernel once, so that Numba's cache holds it before a lesson needs it."""

import os

os.environ["TQDM_DISABLE"] = "1"  # Its bars would count the work, and not the compiling.

import pandas as pd

import basketlib as bl
import basketlib.plots  # This builds matplotlib's list of fonts.
from basketlib.catalogue.growing import LARGE_PROFILES
from basketlib.catalogue.similarities import METRICS

# Each customer comes twice.
lines = [(n, item, n // 2) for n in range(60) for item in ["abc", "de"][n % 2]]
table = pd.DataFrame(lines, columns=["basket", "item", "customer"])
baskets = bl.Baskets.from_frame(table, "basket", "item", customer="customer")
bl.association_rules(baskets).significant().to_frame()

# Only a large tree is grown by compiled code.
n = LARGE_PROFILES
catalogue, _ = bl.simulate(3 * n, n_items=n, n_categories=n // 10)
for metric in METRICS:
    bl.build_tree(catalogue, metric)
