"""A slider step, from new value to finished PNG, beside `interact` with a fresh figure."""

import io
from contextlib import redirect_stdout
from functools import partial
from itertools import cycle
from pathlib import Path

import ipywidgets as w
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from plain_shop import trial
from scipy.cluster.hierarchy import dendrogram
from scipy.spatial.distance import squareform
from timing import header, race, row

import basketlib as bl
from basketlib.plots.style import PALETTE
from basketlib.shop import SMALL_SHOP

CAFE = Path(__file__).parent.parent / "notebooks/data/corner_cafe.csv"
NAMES = [item for items in SMALL_SHOP.values() for item in items]


def plain_lab(noise: float = 0.5, n_baskets: int = 4000) -> None:
    """The lab's content at the lab's size, with no layout engine and the same PNG setting."""
    result = trial(0, n_baskets, noise)
    figure = Figure(figsize=(9.6, 4.5), dpi=100)
    heat = figure.add_axes((0.01, 0.115, 0.36, 0.81), xticks=[], yticks=[], xlabel="distances")
    tree = figure.add_axes((0.51, 0.115, 0.48, 0.81), xlabel="height")
    merges = result["merges"]
    order = dendrogram(merges, labels=NAMES, orientation="right", ax=tree)["leaves"]
    tree.axvline(merges[-6:-4, 2].mean(), linestyle="--")
    colours = [PALETTE[category] for category in result["truth"][order]]
    tree.scatter(np.zeros(22), np.arange(22) * 10 + 5, c=colours, marker="s")
    tree.legend([Patch(color=c) for c in PALETTE[:6]], SMALL_SHOP, ncols=6, loc=(-0.9, 1))
    heat.pcolormesh(squareform(result["distances"])[np.ix_(order, order)], cmap="magma")
    figure.savefig(io.BytesIO(), format="png", pil_kwargs={"compress_level": 1})


def step(control: w.Widget, values: "cycle[float]") -> None:
    with redirect_stdout(io.StringIO()):  # Outside a notebook, interact prints terminal codes.
        control.value = next(values)


def stepper(control: w.Widget, values: list) -> partial:
    return partial(step, control, cycle(values))


if __name__ == "__main__":
    header("Slider", "interact, ms", "basketlib, ms", "Times as fast")
    for name, lab, setting, values in [
        ("noise lab: noise", bl.widgets.noise_lab(), "noise", [1, 2, 4, 8, 12, 16]),
        ("sparsity lab: baskets", bl.widgets.sparsity_lab(), "n_baskets", [20, 50, 500, 8000]),
    ]:
        plain = w.interactive(plain_lab, noise=(0.0, 16.0), n_baskets=(10, 8000))
        peer = next(each for each in plain.kwargs_widgets if each.description == setting)
        runners = {"plain": stepper(peer, values), "ours": stepper(lab.controls[setting], values)}
        ms = race(runners, rounds=36)
        row(name, ms["plain"], ms["ours"], ms["plain"] / ms["ours"])

    baskets, truth = bl.simulate()
    real, taxonomy = bl.datasets.complete_journey()
    explorer = bl.widgets.tree_explorer(baskets, truth, 6)
    large = bl.widgets.tree_explorer(real.commonest(500), taxonomy["department"], 14)
    editor = bl.widgets.basket_editor(bl.datasets.four_baskets(), "pasta", "cheese")
    few = bl.datasets.four_baskets().commonest(5)
    rules = bl.widgets.rule_explorer(bl.association_rules(real, min_count=100, min_confidence=0.2))
    browser = bl.widgets.tree_browser(bl.build_tree(real), "milk").controls
    filler = bl.widgets.basket_filler(bl.Recommender(real)).controls["basket"]
    tracker, (days, kinds) = bl.Tracker(), bl.datasets.cards()
    for _, batch in bl.batches(baskets, 500):
        tracker.add(batch)
    dial = bl.widgets.alarm_dial(bl.unusual(days, days), kinds != "honest").controls["flag"]
    reader = bl.widgets.file_reader(CAFE, item="Product").controls["drop_suspects"]
    assert real.times is not None
    sets = {"weekends": real.times.day_of_week > 4, "mornings": real.times.hour < 12}
    viewer = bl.widgets.difference_viewer(
        {name: bl.compare(real[some], real[~some]) for name, some in sets.items()}
    )
    others = {
        "difference viewer": stepper(viewer.controls["which"], [1, 0]),
        "tree browser: search": stepper(browser["search"], list("abcdefghik")),
        "tree browser: zoom": stepper(browser["most"], [4, 64, 1024, len(real.items)]),
        "basket filler": stepper(filler, ["beef", "beef, buns", "egg, milk, flour"]),
        "time slider": stepper(bl.widgets.time_slider(tracker).controls["step"], [2, 5]),
        "alarm dial": stepper(dial, [10, 300]),
        "file reader": stepper(reader, [True, False]),
        "Apriori player": stepper(bl.widgets.apriori_player(few, 2).controls["level"], [1, 2, 3]),
        "FP-tree player": stepper(bl.widgets.fp_tree_player(few, 2).controls["basket"], [1, 4]),
        "rule explorer: threshold": stepper(rules.controls["confidence"], [0.1, 0.3, 0.6]),
        "rule explorer: search": stepper(rules.controls["search"], list("abcdefghik")),
        "basket editor": stepper(editor.controls["antecedent"], ["water", "chicken, pasta"]),
        "overlap": stepper(bl.widgets.overlap(baskets, "jam", "oats").controls["a"], NAMES),
        "merge player": stepper(bl.widgets.merge_player(baskets, truth).controls["merge"], [5, 21]),
        "tree explorer: cut": stepper(explorer.controls["k"], [2, 9, 22]),
        "tree explorer: linkage": stepper(explorer.controls["linkage"], ["ward", "single"]),
        "tree explorer: cut, 500 real items": stepper(large.controls["k"], [2, 30, 60]),
    }
    header("Other controls", "ms")
    for name, taken in race(others, rounds=21).items():
        row(name, taken)
