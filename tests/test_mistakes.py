"""A likely slip, such as baskets where a tree is wanted, gets a message with the way out."""

import numpy as np
import pandas as pd
import pytest

import basketlib as bl
from basketlib import plots, widgets
from basketlib.applications.pairings import families

SHOP, TRUTH = bl.simulate(300)
SCORED = bl.unusual(SHOP, SHOP)
IS_BAD = pd.Series(np.arange(len(SHOP)) % 9 == 0, SHOP.ids)
# A call with one argument left open, and what its message should mention.
CALLS = [
    (plots.dendrogram, "build_tree"),
    (plots.branches, "build_tree"),
    (plots.cophenetic, "build_tree"),
    (widgets.tree_browser, "build_tree"),
    (lambda x: bl.occasions(x, TRUTH), "build_tree"),
    (plots.rule_scatter, "association_rules"),
    (widgets.rule_explorer, "association_rules"),
    (plots.floor, "plan_shelves"),
    (lambda x: bl.walks(x, SHOP), "plan_shelves"),
    (plots.changes, "history"),
    (widgets.time_slider, "Tracker"),
    (plots.precision_recall, "precision_recall"),
    (lambda x: plots.precision_recall({"a": x}), "precision_recall"),
    (lambda x: widgets.alarm_dial(x, IS_BAD), "unusual"),
    (lambda x: bl.precision_recall(x, IS_BAD), "column of numbers"),
    (plots.lattice, "apriori_steps"),
    (plots.fp_tree, "fp_tree_steps"),
    (lambda x: list(bl.fp_growth_steps(x, 2)), "fp_tree_steps"),
    (lambda x: plots.sweep_curves(x, "noise"), "sweep|no column"),
    (lambda x: bl.pair_counts(SHOP) + x, "pair_counts"),
    (bl.report.page, "summarise"),
]


@pytest.mark.parametrize(("call", "way_out"), CALLS)
def test_the_wrong_object_is_refused(call, way_out):
    for wrong in [SHOP, (SHOP, TRUTH), TRUTH, TRUTH.to_frame(), None]:
        with pytest.raises(bl.BasketError, match=way_out):
            call(wrong)


@pytest.mark.parametrize(
    ("call", "way_out"),
    [
        (lambda: plots.overlap((SHOP, TRUTH), "milk", "jam"), "takes Baskets"),
        (lambda: plots.interest((SHOP, TRUTH), [("milk", "jam")]), "takes Baskets"),
        (lambda: plots.interest(SHOP, ("milk", "jam")), "list of pairs"),
        (lambda: bl.Recommender(SHOP).suggest([["milk"]]), "flat list"),
        (lambda: bl.plan_shelves(SHOP, 5), "flat list"),
        (lambda: bl.words(pd.DataFrame({"review": ["very good"]})), "'review'"),
        (lambda: bl.precision_recall(SCORED["score"], 2 * IS_BAD), "True and False"),
    ],
)
def test_other_slips(call, way_out):
    with pytest.raises(bl.BasketError, match=way_out):
        call()


def test_a_missing_text_is_an_empty_basket():
    texts = ["Cafe\u0301 noir", None, np.nan, 3]
    assert bl.words(texts).to_lists() == [["café", "noir"], [], [], []]


def test_vowels_that_are_written_as_marks_do_not_break_a_word():
    assert bl.words(["नमस्ते, दुनिया!"]).to_lists() == [["दुनिया", "नमस्ते"]]
    # Black salt and a banana share no word, only the consonants k and l.
    salt, banana, tea, more_tea = "काला नमक", "केला", "हरी चाय", "मसाला चाय"
    rules = pd.DataFrame(
        {"antecedents": [(salt,), (tea,)], "consequents": [(banana,), (more_tea,)]}
    )
    baskets = bl.Baskets.from_lists([[salt, banana, tea, more_tea]])
    assert families(rules, baskets, pd.Series()) == ["across", "within"]
