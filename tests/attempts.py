"""For each exercise: right answers in other idioms than the lesson's, and likely wrong ones.

Each is an expression, worked out among the lesson's own names.
"""

from typing import NamedTuple


class Attempts(NamedTuple):
    right: list[str]
    wrong: list[str]


SWEEP = "bl.sweep(noise=8, n_baskets=500, "
MEANS = 'r.groupby("noise")["purity"]'
SUPERSETS = "[n for s, n in closed.items() if itemset <= s]"

ATTEMPTS = {
    "0.1": Attempts(["baskets.sizes.size", "np.sum(baskets.sizes > 0)"], ["4000", "len(truth)"]),
    "0.2": Attempts(["truth.count()", "22.0"], ["truth.nunique()", "21"]),
    "0.3": Attempts(['truth.loc["jam"]', 'np.str_("Breakfast")'], ['truth["bread"]', '"jam"']),
    "1.1": Attempts(['baskets.confidence("carrots", "pasta")', "0.67"], ["Fraction(2, 4)", "0.6"]),
    "1.2": Attempts(["0.8 - 0.9", 'Decimal("-0.1")'], ["160 / 200 - 200 / 1000", "0.1"]),
    "1.3": Attempts(
        [
            '[["tea", "jam"]] + [["tea"]] * 2 + [["jam"]] * 2 + [[]] * 4',
            'bl.Baskets.from_lists([("tea", "jam"), ("tea",), ("jam",), ("oats",)])',
        ],
        ['[{"tea", "jam"}, {"tea"}, {"jam"}]', '[{"tea", "jam"}, {"tea"}]'],
    ),
    "2.1": Attempts(
        ['["acd", "abc"]', '{("a", "b", "c"), frozenset("acd")}'],
        ['{"abc", "abd", "acd"}', '{"abc"}'],
    ),
    "2.2": Attempts(['baskets.count(["milk", "tea"])', "4.0"], ["2", 'baskets.count("tea")']),
    "2.3": Attempts(
        [
            f"lambda closed, itemset: max({SUPERSETS})",
            "lambda closed, itemset: closed[min(filter(itemset.issubset, closed), key=len)]",
        ],
        [
            f"lambda closed, itemset: sum({SUPERSETS})",
            f"lambda closed, itemset: {SUPERSETS}[0]",
            f"lambda closed, itemset: {SUPERSETS}[-1]",
            "lambda closed, itemset: max(n for s, n in closed.items() if itemset < s)",
            "lambda closed, itemset: max(n for s, n in closed.items() if itemset & s)",
        ],
    ),
    "3.1": Attempts(["30 / 40", "np.float32(0.75)"], ["1 - 10 / 50", "10 / 40"]),
    "3.2": Attempts(["990 / 1000", 'Decimal("0.99")'], ["10 / 1000", "1 - 10 / 1010"]),
    "3.3": Attempts(
        [
            "lambda d, item: min((x for x in d if x != item), key=lambda x: d.loc[item, x])",
            "lambda d, item: (d + 2 * np.eye(len(d))).idxmin()[item]",
        ],
        [
            "lambda d, item: d[item][d[item] > 0].idxmin()",
            "lambda d, item: d[item].sort_values().index[1]",
            "lambda d, item: d[item].idxmin()",
        ],
    ),
    "4.1": Attempts(
        ["[Fraction(1, 2), 1, Fraction(3, 4)]", "np.array([0.5, 1, 0.75])"],
        ["(1, 0.5, 0.75)", "(0.5, 1, 1.5)"],
    ),
    "4.2": Attempts(
        ["nested_tree.heights[-6]", "float(nested_tree.heights[-5]) - 1e-6"],
        ["nested_tree.heights[-5]", "nested_tree.heights[-3:-1].mean()"],
    ),
    "4.3": Attempts(
        [
            "lambda heights, level: 1 + (heights > level).sum()",
            'lambda heights, level: heights.size + 1 - heights.searchsorted(level, "right")',
        ],
        [
            "lambda heights, level: 1 + (heights >= level).sum()",
            "lambda heights, level: (heights > level).sum()",
            "lambda heights, level: 1 + len({h for h in heights if h > level})",
        ],
    ),
    "5.1": Attempts(["0.7", "1 - 3 / 10"], ["Fraction(5 + 1, 10)", "(5 / 6 + 2 / 4) / 2"]),
    "5.2": Attempts(
        ["{item: item for item in truth.index}", "pd.Series(range(22), truth.index)"],
        ["tree.cut(7)", "dict.fromkeys(truth.index, 1)", "tree.cut(20)[:10]"],
    ),
    "5.3": Attempts(
        [
            "lambda c: c.value_counts(normalize=True).iloc[0]",
            "lambda c: Fraction(max(Counter(c).values()), len(c))",
        ],
        [
            "lambda c: c.max() / len(c)",
            "lambda c: c.value_counts()[1] / len(c)",
            "lambda c: (c == c.iloc[0]).mean()",
        ],
    ),
    "6.1": Attempts(["5", "Fraction(99, 20)"], ["0.3 * 22", "0.55 * 16.5"]),
    "6.2": Attempts(
        [
            f"lambda r: ({MEANS}.mean() < 0.9).idxmax()",
            'lambda r: r.pivot_table("purity", "trial", "noise").mean().lt(0.9).idxmax()',
        ],
        [
            'lambda r: r[r["purity"] < 0.9]["noise"].min()',
            f"lambda r: ({MEANS}.mean() <= 0.9).idxmax()",
            f"lambda r: ({MEANS}.median() < 0.9).idxmax()",
            f"lambda r: {MEANS}.mean().idxmin()",
        ],
    ),
    "6.3": Attempts(
        [
            SWEEP + 'n_categories=[12, 6], seed=1, metric="jaccard")',
            f"pd.concat({SWEEP}n_categories=n) for n in (6, 12))",
        ],
        [SWEEP + "n_categories=12)", SWEEP + "n_categories=[6, 12], trials=5)"],
    ),
    "7.1": Attempts(["1300", "math.ceil(600 / 1.5 / 0.55**2)"], ["6 / shared(1)", "400 / 0.55"]),
    "7.2": Attempts(
        [
            'lambda r: len(r.query("purity == 1")) / len(r)',
            "lambda r: Fraction(sum(row.purity == 1 for row in r.itertuples()), len(r))",
        ],
        [
            'lambda r: (r["purity"] > 0.99).mean()',
            'lambda r: (r["purity"] == 1).sum() / r["trial"].nunique()',
            'lambda r: (r["purity"] == r["purity"].max()).mean()',
        ],
    ),
    "7.3": Attempts(["4", "0.55**2 / 0.275**2"], ["0.55 / 0.275", "1 / 4"]),
    "8.1": Attempts(["2000", "math.perm(200, 2) / 20"], ["math.comb(200, 2) / 20", "200 * 0.05"]),
    "8.2": Attempts(["Fraction(13, 9)", "1.44"], ["1", "(0.25 + 0.01) / 0.3**2"]),
    "8.3": Attempts(
        [
            "lambda r: r.where(min_count=200).significant().where(min_adjusted_lift=3).sort()",
            'lambda r: r.significant().to_frame().query("count >= 200 and adjusted_lift >= 3")',
        ],
        [
            "lambda r: r.significant().where(min_adjusted_lift=3)",
            "lambda r: r.significant().where(min_count=200)",
            "lambda r: r.significant().where(min_count=200, min_lift=3)",
            "lambda r: r.significant().where(min_count=201, min_adjusted_lift=3)",
        ],
    ),
    "9.1": Attempts(["Fraction(4, 36)", "0.11"], ["0.04 / 0.4", "1 - 1 / 9"]),
    "9.2": Attempts(
        ["Fraction(27, 20)", "sum(1 / (s - 1) for s in (2, 5, 11))"],
        ["1 / 2 + 1 / 5 + 1 / 11", "3"],
    ),
    "9.3": Attempts(
        [
            "lambda tree, k: tree.names(k)[tree.stability(k, trials=10) >= 0.75]",
            "lambda tree, k: sorted(tree.names(k)[tree.stability(k) >= 0.75], reverse=True)",
            "lambda tree, k: tree.names(k).where(tree.stability(k, seed=3) >= 0.75).dropna().array",
        ],
        [
            "lambda tree, k: tree.names(k)[tree.stability(k) > 0.75]",
            "lambda tree, k: tree.names(k)[tree.stability(k) >= 0.7]",
            "lambda tree, k: tree.names()[tree.stability() >= 0.75]",
        ],
    ),
    "10.1": Attempts(["Fraction(1, 200)", "1 - (1999 / 2000) ** 10"], ["1 / 2000", "10 / 500"]),
    "10.2": Attempts(["75.0", "np.sum([60, 15])"], ["4 * 20 + 5 * 3", "3 * 20 + 6 * 3"]),
    "10.3": Attempts(
        [
            "lambda h, s: np.mean([h[i] in s[i] for i in range(len(h))])",
            "lambda h, s: Fraction(sum(map(list.count, s, h)), len(s))",
        ],
        [
            "lambda h, s: np.mean([x == some[0] for x, some in zip(h, s)])",
            "lambda h, s: np.mean([any(x in some for some in s) for x in h])",
        ],
    ),
    "11.1": Attempts(["0.41", "1 - Fraction(99, 100) ** 52"], ["0.99**52", "52 * 0.01"]),
    "11.2": Attempts(["37.0", "np.sum([25, 12])"], ["30 + 12", "30 - 5"]),
    "11.3": Attempts(
        [
            'lambda history: history.reset_index().query("alarm")["label"].iloc[0]',
            'lambda history: history["alarm"].idxmax()',
            "lambda history: next(row.Index for row in history.itertuples() if row.moved)",
        ],
        [
            'lambda history: history.index[history["alarm"]][-1]',
            'lambda history: history["alarm"].argmax()',
            'lambda history: history["p_value"].idxmin()',
        ],
    ),
    "12.1": Attempts(
        ["[0.25, 0.5]", "Fraction(1, 4), Fraction(1, 2)"], ["0.5, 0.25", "10 / 30, 10 / 20"]
    ),
    "12.2": Attempts(["0.09", "Fraction(99, 99 + 999)"], ["0.99", "99 / 999"]),
    "12.3": Attempts(
        [
            "lambda b, share: b.items[b.counts / len(b) > share]",
            "lambda b, share: sorted(w for w, n in b.item_counts().items() if n > share * len(b))",
        ],
        [
            "lambda b, share: [w for w, n in b.item_counts().items() if n > share * len(b)]",
            "lambda b, share: sorted(w for w in b.items if b.support(w) >= share)",
        ],
    ),
    "13.1": Attempts(["3.0", "np.int64(3)"], ["4", "7"]),
    "13.2": Attempts(
        [
            'bl.read_baskets(text.encode(), basket=["date", "member"])',
            'bl.Baskets.from_frame(pd.read_csv(io.StringIO(text)), ["member", "date"], "item")',
        ],
        [
            'bl.read_baskets(text.encode(), basket="member")',
            'bl.Baskets.from_frame(pd.read_csv(io.StringIO(text)), "date", "item")',
        ],
    ),
    "13.3": Attempts(
        [
            'bl.read_baskets(text.encode(), names=names).only(["Tea", "Jam"])',
            'bl.read_baskets(text.encode(), names=pd.Series(names), exclude=["Bag"])',
        ],
        [
            "bl.read_baskets(text.encode(), names=names)",
            'bl.read_baskets(text.encode(), exclude="Z9")',
        ],
    ),
    "14.1": Attempts(["np.ceil(7.5)", "-(-250 * 3 // 100)"], ["7.5", "int(7.5)"]),
    "14.2": Attempts(['("a",)', 'frozenset("a")', '["a"]'], ['{"a", "b"}', "set()"]),
    "14.3": Attempts(
        [
            "lambda boths, lefts: boths.sum() / lefts.sum()",
            "lambda boths, lefts: Fraction(sum(boths), sum(lefts))",
        ],
        [
            "lambda boths, lefts: np.mean([b / n for b, n in zip(boths, lefts) if n])",
            "lambda boths, lefts: (boths[0] + boths[1]) / (lefts[0] + lefts[1])",
        ],
    ),
    "15.1": Attempts(["300 * (1 - 1 / 2.5)", "Fraction(30, 50) * 300"], ["300", "30", "120"]),
    "15.2": Attempts(["np.dot([60, 40], [0.1, 0.5])", "6 + 20"], ["30", "42"]),
    "15.3": Attempts(
        [
            'lambda homes: homes.query("a > 0")["b"].eq(0).mean()',
            "lambda homes: 1 - sum(homes.a * homes.b > 0) / np.count_nonzero(homes.a)",
        ],
        [
            "lambda homes: ((homes.a > 0) & (homes.b == 0)).mean()",
            "lambda homes: homes.a[homes.b == 0].sum() / homes.a.sum()",
            "lambda homes: (homes.b[homes.a > 0] > 0).mean()",
        ],
    ),
}
