"""Rules as a manager wants them: once each, best first, and told apart by product family."""

import re
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from basketlib._base.values import LETTER
from basketlib.baskets import Baskets
from basketlib.mining.itemsets import frequent_itemsets
from basketlib.mining.miner import TooManyError
from basketlib.mining.rules import Rules, association_rules
from basketlib.mining.takings import takings_of

MOST_ITEMSETS = 5000
MOST_RULES = 100_000
MIN_COUNT = 5
RARE_WORD = 0.01  # As a share of the names. Such a word tends to name a range: Regency.
FILLERS = {"and", "the", "with", "for", "set", "pack"}


def candidates(baskets: Baskets, min_confidence: float, max_len: int) -> tuple[int, Rules]:
    """A threshold that leaves few enough rules to test, and those rules."""
    least = MIN_COUNT
    with suppress(TooManyError):
        counts = frequent_itemsets(
            baskets, None, max_len, min_count=least, top=MOST_ITEMSETS, min_len=2, limit=10**6
        )["count"]
        least = int(counts.min()) if len(counts) == MOST_ITEMSETS else least
    while True:
        with suppress(TooManyError):
            return least, association_rules(
                baskets, None, min_confidence, max_len, min_count=least, limit=MOST_RULES
            )
        least += 1 + least // 10  # A flood of itemsets ties at the threshold.


def ranked(significant: Rules, baskets: Baskets, alpha: float) -> pd.DataFrame:
    """Each set of items once, by worth or else by extra baskets. Those with a caution come last."""
    rules = significant.sort("confidence")
    sets = pd.Series(rules["antecedents"] + rules["consequents"])
    rules = rules[~sets.map(frozenset).duplicated().to_numpy(bool)]
    columns = ["antecedents", "consequents", "count", "confidence", "consequent support", "lift"]
    if baskets.customers is not None:
        columns.insert(3, "customers")
    table = rules.to_frame([*columns, "adjusted_lift"])
    expected = table["count"] / table["adjusted_lift"]
    table = table.assign(extra=table["count"] - expected, expected=expected)
    caution = np.where(rules["adjusted_p_value"] > alpha / 10, "thin evidence", "")
    if baskets.amounts is not None:
        table[["takings", "worth"]] = rules.worth()[["takings", "worth"]]
        caution = np.where(_is_lopsided(table, baskets), "a few large orders", caution)
    table = table.assign(adjusted_p_value=rules["adjusted_p_value"], caution=caution)
    best = table.get("worth", table["extra"])
    return table.iloc[np.lexsort([-best, caution != ""])].reset_index(drop=True)


def _is_lopsided(rules: pd.DataFrame, baskets: Baskets) -> pd.Series:
    """Whether a rule's takings are as concentrated as if a handful of purchases made them all."""
    assert baskets.amounts is not None
    squared = replace(baskets, amounts=baskets.amounts**2)
    squares = takings_of(squared, rules["antecedents"] + rules["consequents"])
    return rules["takings"] ** 2 < squares * np.minimum(20, rules["count"] / 2)


def families(rules: pd.DataFrame, baskets: Baskets, groups: pd.Series) -> list[str]:
    """For each rule, "within" a family or "across" two. It is blank if there are only codes.

    A family is a category. Without one, two items are kin if their names share two words. One is
    enough if it is rare, or they are in one group, or it ends both and is half a name, as in Mango
    Chutney and Lime Chutney.
    """
    filed = {} if baskets.categories is None else baskets.categories.to_dict()
    filed = {item: category for item, category in filed.items() if category != "(none)"}
    words, group_of = {item: _words(item) for item in baskets.items.tolist()}, groups.to_dict()
    if not filed and sum(map(bool, words.values())) < len(words) / 2:
        return [""] * len(rules)
    uses = Counter(word for name in words.values() for word in set(name))

    def are_kin(a: Hashable, b: Hashable) -> bool:
        if a in filed and b in filed:
            return filed[a] == filed[b]
        shared = {*words[a]} & {*words[b]}
        if len(shared) != 1:
            return len(shared) > 1
        is_rare = uses[shared.pop()] <= RARE_WORD * len(words)
        end_alike = words[a][-1] == words[b][-1] and min(len(words[a]), len(words[b])) <= 2
        return is_rare or end_alike or (a in group_of and group_of[a] == group_of.get(b))

    return [
        "within" if any(are_kin(item, right) for item in left) else "across"
        for left, (right,) in zip(rules["antecedents"], rules["consequents"], strict=True)
    ]


def _words(name: Hashable) -> list[str]:
    parts = re.findall(rf"(?:{LETTER}|\d)+", str(name).casefold())
    words = [part for part in parts if part not in FILLERS and not any(map(str.isnumeric, part))]
    return [word for word in words if len(word) > 2 or not word.isascii()]
