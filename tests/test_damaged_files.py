"""Known baskets, written in every layout under odd names, come back true or not at all.

BASKETLIB_SEEDS=5000 runs more seeds.
"""

import json
import os
import random
from contextlib import suppress
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from asking import follow

from basketlib import BasketError

SEEDS = range(int(os.environ.get("BASKETLIB_SEEDS", 120)))
HARD_SEEDS = [1221, 3590, 4141, 4612, 6545, 8877]  # Rare damage that is close to a valid file.
LAYOUTS = ["long", "ragged", "long", "padded", "cells", "onehot"]
WORDS = ["fig", "rye", "cod", "ale", "ham", "leek", "oat milk", "brie", "plum", "sea salt", "yam"]
NOTES = ["", "", "", "", "", "ring first", "gift, wrapped", "side door", "leave it\nby the gate"]
# English names that the cells belie. A name that they bear out would make another valid file.
MISLEADING = [
    ("product", lambda row, place: "goods"),
    ("sku", lambda row, place: "NA"),
    ("item", lambda row, place: place),
    ("transaction", lambda row, place: "sale"),
    ("receipt", lambda row, place: row + 1),
]


def some_baskets(rng):
    """Baskets of several sizes. Every item is in one of them, and none is in all."""
    count = rng.randint(4, len(WORDS))
    items = rng.sample(WORDS if rng.random() < 0.6 else range(100, 999), count)
    n = rng.choice([2, 5, 12, 40, 250])
    baskets = [rng.sample(items, rng.randint(1, min(count - 1, 5))) for _ in range(n)]
    baskets += [items[:1], items[1:], items[:2]]
    rng.shuffle(baskets)
    return baskets


def long_rows(rng, baskets, facts, prices):
    counted, rows = rng.choice(["no", "yes", "with refunds"]), []
    misleading = rng.sample(MISLEADING, rng.choice([0, 0, 1]))
    for index, (basket, fact) in enumerate(zip(baskets, facts, strict=True)):
        lines = [(item, 1 if counted == "no" else rng.randint(1, 4)) for item in basket]
        if counted == "with refunds" and (index < 2 or rng.random() < 0.1):
            item = rng.choice([item for item in prices if item not in basket])
            lines += [(item, 2), (item, -2)]
        for place, (item, n) in enumerate(lines, 1):
            row = fact | {"description": item, "line": place, "price": f"{prices[item]:.2f}"}
            row |= {"amount": f"{n * prices[item]:.2f}"} | ({} if counted == "no" else {"qty": n})
            rows.append(row | {name: cell(len(rows), place) for name, cell in misleading})
    if rng.random() < 0.4:
        rng.shuffle(rows)
    needed = ["order", "description", *["qty"] * (counted != "no"), *dict(misleading)]
    return rows, needed, counted == "with refunds"


def written(seed, long_ids=False):
    """A file's cells, its true baskets, and the true answer to each question."""
    rng, layout = random.Random(seed), LAYOUTS[seed % len(LAYOUTS)]
    baskets = some_baskets(rng)
    prices = {item: rng.randint(50, 999) / 100 for basket in baskets for item in basket}
    first, form = rng.choice([(1, "{}"), (5001, "{}"), (70, "R-{}")])
    facts = [
        {
            "order": 400_123_456_001 + n if long_ids else form.format(first + n),
            "date": date(2023, 3, 1) + timedelta(n // 3),
            "shop": rng.choice(["East", "West", "Quay"]),
            "note": rng.choice(NOTES),
            "total": f"{sum(prices[item] for item in basket):.2f}",
        }
        for n, basket in enumerate(baskets)
    ]
    header = layout in ("cells", "onehot") or rng.random() < (0.85 if layout == "long" else 0.5)
    spare, goods, refunds = ["date", "shop", "note", "total"], [], False
    needed = ["order"] if long_ids or rng.random() < 0.6 else []
    if layout == "long":
        rows, needed, refunds = long_rows(rng, baskets, facts, prices)
        spare += ["line", "price", "amount"]
    elif layout == "cells":
        join = rng.choice([", ".join, repr, json.dumps])
        rows = [f | {"items": join(list(map(str, b)))} for f, b in zip(facts, baskets, strict=True)]
        needed = ["order", "items"]
    elif layout == "onehot":
        no, yes = rng.choice([("0", "1"), ("no", ["yes"]), ("0", "11235")])
        goods = list(prices)
        rows = [
            fact | {item: rng.choice(yes) if item in basket else no for item in goods}
            for fact, basket in zip(facts, baskets, strict=True)
        ]
    else:
        goods = [f"item {n + 1}" for n in range(max(map(len, baskets)))]
        rows = [f | dict(zip(goods, b, strict=False)) for f, b in zip(facts, baskets, strict=True)]
        # With no header, a shop or a note beside a list is just one more item.
        spare = ["date", "shop", "total"] if header else ["date"]
    extra = rng.sample(spare, rng.randint(0, len(spare)))
    columns = needed + extra + goods
    if layout not in ("ragged", "padded") and rng.random() < 0.7:
        rng.shuffle(columns)

    share, names = rng.choice([0, 0.5, 1]), {}
    for n, column in enumerate(columns):
        fixed = column in dict(MISLEADING) or (layout == "onehot" and column in goods)
        nonsense = "".join(rng.choices("zxqkvw", k=4)) + chr(ord("a") + n)
        name = nonsense if not fixed and rng.random() < share else str(column)
        names[column] = name if header else f"column {n + 1}"
    cells = [[str(row.get(column, "")) for column in columns] for row in rows]
    if layout == "ragged":
        cells = [[cell for cell in row if cell] for row in cells]

    separator = rng.choice(",,;\t")
    truth = {"header": header, "separator": separator, "decimal": ".", "encoding": "utf-8"}
    truth |= {"status": False, "customer": False, "time": (names.get("date", False), False)}
    truth["layout"] = {"ragged": "lists", "padded": "lists", "cells": ("long", "lists")}.get(
        layout, layout
    )
    for option, column in [("quantity", "qty"), ("amount", "amount")]:
        name = names.get(column, False)
        truth[option] = name if refunds else (name, False)
    if refunds and "amount" in names:  # Money nets out as well as the quantities do.
        truth["quantity"] = (names["qty"], names["amount"])
    roles = {"order": "basket", "description": "item", "items": "item"}
    truth |= {roles[column]: names[column] for column in needed if column in roles}
    if layout != "long":
        spares = [n for n, column in enumerate(columns) if column in [*extra, "order"]]
        truth["exclude"] = [name for n in spares for name in {names[columns[n]], f"column {n + 1}"}]
    numeric = ["qty", "price", "amount", "total", "line", *(goods if layout == "onehot" else [])]
    return SimpleNamespace(
        layout=layout,
        right=sorted(sorted(map(str, basket)) for basket in baskets),
        truth=truth,
        head=[list(names.values())] if header else [],
        rows=[[quoted(cell, separator) for cell in row] for row in cells],
        ids=[n for n, column in enumerate(columns) if column == "order"],
        numbers=[n for n, column in enumerate(columns) if column in numeric],
        newline=rng.choice(["\n", "\r\n"]),
        ended=rng.random() < 0.8,
    )


def quoted(cell, separator):
    return '"' + cell.replace('"', '""') + '"' if set(cell) & {separator, '"', "\n"} else cell


def text_of(file):
    lines = [file.truth["separator"].join(row) for row in file.head + file.rows]
    return file.newline.join(lines) + file.newline * file.ended


def damaged(seed):
    """A file with one cell damaged.

    Damage that yields another valid file is left out, since no reader could see it: a cell more
    or less in a ragged list, a word among item codes or ids, and a cut within a line's last cell.
    """
    rng = random.Random(f"damage {seed}")
    file = written(seed, long_ids := rng.random() < 0.15)
    kinds = ["quote"] + ["separator", "lost", "cut"] * (file.layout != "ragged")
    kinds += ["word"] * bool(file.numbers) + ["blank id", "NULL id"] * bool(file.ids)
    file.damage = kind = "rounded id" if long_ids else rng.choice(kinds)
    row = file.rows[-1] if kind == "cut" else rng.choice(file.rows)
    at = rng.randrange(len(row))
    if kind == "quote":
        row[at] = '"' + row[at]
    elif kind == "separator":
        row.insert(at + 1, " large")
    elif kind == "lost":
        del row[at if any(row[:at] + row[at + 1 :]) else -1]  # An empty row shows no damage.
    elif kind == "cut":
        at = rng.randrange(0 if row[0] else 1, len(row) - 1)  # Something of the line is left.
        row[at:], file.ended = [row[at][: rng.randint(1, len(row[at]) or 1)]], False
    elif kind == "word":
        row[rng.choice(file.numbers)] = rng.choice(["ask Sam", "several", "#REF!"])
    else:
        row[file.ids[0]] = {"blank id": "", "NULL id": "NULL", "rounded id": "4.00123E+11"}[kind]
    return file


def check(file):
    text = text_of(file)
    baskets = follow(text, file.truth)
    assert sorted(sorted(map(str, b)) for b in baskets.to_lists()) == file.right, "other baskets"
    lines = baskets.account.lines
    assert set(lines) == {"header", "kept", "merged", "dropped"}, "kinds of line"
    assert sum(lines.values()) == len(text.splitlines()), "lines unaccounted for"


@pytest.mark.parametrize("seed", SEEDS)
def test_true_answers_lead_to_the_true_baskets(seed):
    check(written(seed))


@pytest.mark.parametrize("seed", sorted({*SEEDS, *HARD_SEEDS}))
def test_a_damaged_file_never_gives_other_baskets(seed):
    with suppress(BasketError):
        check(damaged(seed))
