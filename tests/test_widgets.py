import io
import re

import ipywidgets as w
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import basketlib as bl
from basketlib import widgets
from basketlib.widgets.picture import Picture
from basketlib.widgets.search import Search

BASKETS, TRUTH = bl.simulate()
FEW = bl.datasets.four_baskets().commonest(5)


def tracked():
    tracker = bl.Tracker()
    for week in range(4):
        tracker.add(bl.simulate(500, seed=week, moves={"jam": "Snacks"} if week > 2 else None)[0])
    return tracker


def dial():
    days, kinds = bl.datasets.cards(2000)
    return widgets.alarm_dial(bl.unusual(days, days), kinds != "honest")


def compared(item="jam"):
    """One item is far commoner and one a little, and one is rarer. Then, nothing differs."""
    first = bl.Baskets.from_lists([[item]] * 100 + [["tea"]] * 600 + [["oats"]] * 300)
    second = bl.Baskets.from_lists([[item]] * 10 + [["tea"]] * 400 + [["oats"]] * 590)
    return {item: bl.compare(first, second), "same": bl.compare(first, first)}


WIDGETS = {
    "difference_viewer": lambda: widgets.difference_viewer(compared()),
    "alarm_dial": dial,
    "split_lab": lambda: widgets.split_lab(BASKETS, 0.02),
    "time_slider": lambda: widgets.time_slider(tracked()),
    "basket_filler": lambda: widgets.basket_filler(
        bl.Recommender(BASKETS), bl.Recommender(BASKETS, "popularity"), basket="jam"
    ),
    "apriori_player": lambda: widgets.apriori_player(FEW, 2),
    "fp_tree_player": lambda: widgets.fp_tree_player(FEW, 2),
    "fp_growth_player": lambda: widgets.fp_growth_player(FEW, 2),
    "file_reader": widgets.file_reader,
    "rule_explorer": lambda: widgets.rule_explorer(bl.association_rules(BASKETS, 0.002, 0.1)),
    "basket_editor": lambda: widgets.basket_editor(bl.datasets.four_baskets(), "pasta", "cheese"),
    "overlap": lambda: widgets.overlap(BASKETS, "milk", "cheese"),
    "merge_player": lambda: widgets.merge_player(BASKETS, TRUTH),
    "tree_explorer": lambda: widgets.tree_explorer(BASKETS, TRUTH, 6),
    "tree_browser": lambda: widgets.tree_browser(bl.build_tree(BASKETS)),
    "noise_lab": widgets.noise_lab,
    "sparsity_lab": widgets.sparsity_lab,
}


@pytest.fixture(autouse=True)
def _errors_in_handlers_are_raised(monkeypatch):
    monkeypatch.setattr("ipywidgets.widgets.widget.get_ipython", lambda: None)


def ends(control):
    if hasattr(control, "min"):
        return [control.min, control.max]
    if hasattr(control, "options"):
        options = [control.options[0], control.options[-1]]
        return [option[1] if isinstance(option, tuple) else option for option in options]
    return [False, True] if isinstance(control, w.Checkbox) else ["", "no such thing"]


def state(panel):
    return panel.readout.value, panel.picture and bytes(panel.picture.image.value)


def test_every_widget_is_tested():
    assert set(WIDGETS) == set(widgets.__all__)


# Most of the file reader's controls matter only to some files. They are tried in test_upload.py.
@pytest.mark.parametrize("name", [name for name in WIDGETS if name != "file_reader"])
def test_each_control_acts_at_both_ends_and_leaves_no_trace(name):
    panel = WIDGETS[name]()
    for name, value in {"level": 2, "search": "c"}.items():  # So that the others matter.
        if name in panel.controls:
            panel.controls[name].value = value
    first = state(panel)
    for control in panel.controls.values():
        start, seen = control.value, set()
        for end in ends(control):
            control.value = end
            seen.add(state(panel))
        assert len(seen | {first}) > 1
        control.value = start
        assert state(panel) == first
    assert plt.get_fignums() == []


@pytest.mark.parametrize(
    "name", ["noise_lab", "sparsity_lab", "tree_explorer", "apriori_player", "rule_explorer"]
)
def test_every_corner_draws(name):
    panel = WIDGETS[name]()
    controls = [control for key, control in panel.controls.items() if key != "seed"]
    for corner in np.ndindex(*[2] * len(controls)):
        for control, end in zip(controls, corner, strict=True):
            control.value = ends(control)[end]
        assert "alert" not in panel.readout.value


def test_a_lab_shows_the_librarys_numbers_and_draws_afresh():
    lab = widgets.noise_lab()
    lab.controls["noise"].value = 8
    before = state(lab)
    next(each for each in lab.children[0].children[-1].children if type(each) is w.Button).click()
    tree = bl.build_tree(bl.simulate(noise=8, seed=1)[0], "jaccard")
    assert f"<b>{tree.cophenetic_correlation:.3f}</b>" in lab.readout.value
    assert state(lab)[1] != before[1]


def test_a_quick_redraw_looks_like_a_full_one():
    picture = Picture("", 2, (0.1, 0.2, 0.8, 0.7))
    ax = picture.axes[0]
    ax.set(xlim=(0, 768), ylim=(0, 140))

    def draw(y):
        ax.plot([10, 500], [y, 20], color="red")
        ax.text(300, y, "jumping", ha="right")

    for y in [50, 100]:
        with picture.redraw():
            draw(y)
    quick = np.array(Image.open(io.BytesIO(picture.image.value)), int)
    draw(100)
    picture.canvas.draw()
    assert abs(quick - np.array(picture.canvas.buffer_rgba())[..., :3]).max() <= 2


def test_the_editor_shows_which_baskets_count():
    editor = widgets.basket_editor(bl.datasets.four_baskets(), ["chicken", "pasta"], "cheese")
    shown = editor.readout.value
    assert [shown.count(role) for role in ["✔", "✘", "does not apply"]] == [2, 1, 1]
    assert "2/3 − 2/4 = 0.17" in shown
    editor.controls["baskets"].value += ", CHEESE \n\n Chicken,pasta,cheese"
    assert "3/4 − 4/5 = -0.05" in editor.readout.value
    editor.controls["antecedent"].value = "water, pasta"
    assert "never applies" in editor.readout.value
    editor.controls["antecedent"].value = "psta"
    assert "Did you mean" in editor.readout.value


def test_the_rule_explorer_shows_what_pandas_would():
    rules = bl.association_rules(BASKETS, 0.002, 0.1)
    explorer = widgets.rule_explorer(rules)
    settings = {"count": 20, "confidence": 0.3, "search": " CH", "side": "consequents"}
    for name, value in (settings | {"by": "count", "page": 2}).items():
        explorer.controls[name].value = value
    table = rules.to_frame().query("count >= 20 and confidence >= 0.3")
    table = table[[right[0] in ("cheese", "chips", "chocolate") for right in table["consequents"]]]
    page = table.sort_values("count", ascending=False, kind="stable")[8:16]
    assert f"<b>{len(table)}</b>" in explorer.readout.value
    assert re.findall(r"<td>(\d+)</td>", explorer.readout.value) == list(map(str, page["count"]))
    explorer.controls["search"].value = "(["
    assert "None of the" in explorer.readout.value
    assert explorer.controls["page"].value == 1
    assert "None of the 0" in widgets.rule_explorer(rules[:0]).readout.value


def test_the_browser_opens_the_branch_of_the_item_found():
    browser = widgets.tree_browser(bl.build_tree(BASKETS), "CHEE")
    browser.controls["most"].value = 4
    assert re.findall("<b>(.*?)</b>", browser.readout.value) == [
        "cheese",
        f"{BASKETS.count('cheese'):,}",
        "4",
    ]
    browser.controls["search"].value = "(["
    assert "No item has" in browser.readout.value


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("ham", ["ham", "HAM 9 OZ", "Ham", "COOKED HAM", "HAMBURGER BUNS"]),
        ("Ham", ["Ham", "HAM 9 OZ", "ham", "COOKED HAM", "HAMBURGER BUNS"]),
        ("oil", ["SALAD/OIL"]),
        ("buns hamb", ["HAMBURGER BUNS"]),
        ("ampoo", ["SHAMPOO"]),
        ("creme", ["Crème"]),
        ("奶", ["牛奶"]),
        ("/", ["SALAD/OIL"]),
    ],
)
def test_the_search_puts_exact_names_and_whole_words_first(typed, found):
    names = ["SHAMPOO", "TOILET TISSUE", "HAMBURGER BUNS", "COOKED HAM", "SALAD/OIL", "HAM 9 OZ"]
    sales = pd.Series(range(10, 0, -1), [*names, "Ham", "ham", "Crème", "牛奶"])
    assert list(sales.index[Search(sales).find(typed)]) == found


def test_every_real_item_is_the_first_match_for_its_own_name(journey):
    sales = journey[0].item_counts()
    search = Search(sales)
    assert all(search.find(name)[0] == i for i, name in enumerate(sales.index))


def test_differences_are_shown_by_side_and_in_the_order_asked(monkeypatch):
    drawn, odd = [], r"<img src=x> $\no$"
    viewer = widgets.difference_viewer(compared(odd))
    viewer.controls["by"].value = "ratio"  # The odd name is drawn as it stands.
    monkeypatch.setattr("basketlib.widgets.differences.draw_gaps", lambda _, t: drawn.append(t))
    for name, value in [("by", "difference"), ("by", "ratio"), ("is_more", False)]:
        viewer.controls[name].value = value
    assert [list(each.index) for each in drawn] == [["tea", odd], [odd, "tea"], ["oats"]]
    assert drawn[-1].loc["oats"].tolist() == pytest.approx([30, 59])
    assert re.findall("<b>(.*?)</b>", viewer.readout.value) == ["3", "1", "1.0 against 1.0"]
    assert "<img src=x>" not in viewer._still()["text/html"]
    viewer.controls["which"].value = 1
    assert drawn[-1].empty


@pytest.mark.parametrize("wrong", [{}, BASKETS, {"a": BASKETS}, {"a": pd.DataFrame()}])
def test_the_difference_viewer_says_what_it_takes(wrong):
    with pytest.raises(bl.BasketError, match="results of compare"):
        widgets.difference_viewer(wrong)


def test_a_comma_in_a_name_does_not_part_it():
    baskets = bl.Baskets.from_lists([["Mug, large", "tea"], ["Mug", "large"]])
    filler = widgets.basket_filler(bl.Recommender(baskets), basket="tea, mug, large ,")
    assert re.findall("<b>(.*?)</b>", filler.readout.value) == ["tea", "Mug, large"]


@pytest.mark.parametrize("typed", ["caviar", "CAV", "chee"])
def test_an_item_that_was_left_out_is_said_to_be_rare(typed):
    baskets = bl.Baskets.from_lists([*BASKETS, ["caviar", "chee"]])
    browser = widgets.tree_browser(bl.build_tree(baskets, min_count=2))
    browser.controls["search"].value = typed
    assert "Too rare to place" in browser.readout.value


def test_no_number_stays_beyond_the_last_page_or_match():
    browser = widgets.tree_browser(bl.build_tree(BASKETS), "ch")
    browser.controls["match"].value = 9
    assert browser.controls["match"].value == 3
    assert "match 3 of 3" in browser.readout.value
    explorer = widgets.rule_explorer(bl.association_rules(BASKETS)[:20])
    explorer.controls["page"].value = 9
    assert explorer.controls["page"].value == 3
    assert "17 to 20" in explorer.readout.value


def test_a_number_between_the_steps_is_used_as_typed():
    lab = widgets.sparsity_lab()
    slider, box = lab.controls["n_baskets"].children
    box.value = 60
    tree = bl.build_tree(bl.simulate(60)[0], "jaccard")
    assert f"correlation <b>{tree.cophenetic_correlation:.3f}" in lab.readout.value
    slider.value += 1
    assert box.value == lab.controls["n_baskets"].value == 75


def test_the_editor_rounds_as_by_hand_and_keeps_a_deleted_item():
    editor = widgets.basket_editor(bl.Baskets.from_lists([["a", "b"]] * 5 + [["a"]] * 3), "a", "b")
    assert "5/8 = 0.63" in editor.readout.value
    editor.controls["baskets"].value = "a\na"
    assert "confidence <b>0/2 = 0.00" in editor.readout.value
    assert "nan" not in editor.readout.value


def test_a_list_that_is_cut_says_so():
    player = widgets.merge_player(BASKETS)
    player.controls["merge"].value = 21
    shown = re.findall(r"\((\w+) \+ (\w+) \+ (\w+)(?: and (\d+) more)?\)", player.readout.value)
    assert sum(3 + int(more or 0) for *_, more in shown) == 22


def test_names_stay_text():
    names = ["<img src=x>", "salt, fine", "Tea", "tea", 7, r"$\no$"]
    baskets = bl.Baskets.from_lists([names, names[:2], [], names[3:]])
    editor = widgets.basket_editor(baskets, "salt, fine", "Tea")
    assert "1/2 − 1/4" in editor.readout.value
    player = widgets.merge_player(baskets)
    player.controls["merge"].value = 3
    searches = [widgets.fp_tree_player(baskets, 1), widgets.fp_growth_player(baskets, 1)]
    searches[0].controls["basket"].value = 1
    explorer = widgets.rule_explorer(bl.association_rules(baskets))
    explorer.controls["search"].value = "<img"
    assert "&lt;img" in explorer.readout.value
    browser = widgets.tree_browser(bl.build_tree(baskets), "<img")
    filler = widgets.basket_filler(bl.Recommender(baskets), basket="<img")
    for panel in [editor, player, explorer, browser, filler, *searches]:
        assert "<img" not in panel.readout.value
    assert "&lt;img src=x&gt;" in editor.readout.value


def test_the_dial_stops_at_the_last_basket_that_has_a_score():
    baskets = bl.Baskets.from_lists([[1, 2], [1, 3], [2], range(1001)])
    with pytest.warns(UserWarning, match="Set aside"):
        scored = bl.unusual(baskets, baskets[:3])
    panel = widgets.alarm_dial(scored, pd.Series([False, True, False, False]))
    panel.controls["flag"].value = panel.controls["flag"].max
    assert "with ties <b>3</b>" in panel.readout.value
