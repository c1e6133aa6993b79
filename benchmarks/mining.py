"""Itemsets and rules beside rusket and pyfim: `python benchmarks/mining.py FIMI_FOLDER [PART]`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import pandas as pd
from logs import load
from miners import MINERS, with_basketlib, with_pyfim
from timing import extra_memory, header, race, row

import basketlib as bl

HIGH = [("retail", 882), ("T10I4D100K", 1000), ("chess", 2557), ("journey", 156)]
LOW = [("retail", 9), ("T10I4D100K", 10), ("chess", 1598), ("journey", 16)]
OTHER = [
    ("retail, strings", 882),
    ("retail, strings", 9),
    ("journey, strings", 30),
    ("T10I4D100K, strings", 50),
    ("retail", 5),
    ("chess", 1900),
    ("journey types", 1555),
    ("journey types", 40),
    ("simulated 100000", 30),
    ("simulated 1000000", 300),
]
RULES = [("retail", 9, 0.5), ("chess", 2237, 0.9), ("journey", 16, 0.2), ("T10I4D100K", 20, 0.8)]


def peers(name: str, count: int) -> dict:
    # rusket's Eclat keeps a full row of bits for every item, and takes minutes on sparse logs.
    suits = (name, count) in HIGH[:3] or name == "chess"
    return {tool: run for tool, run in MINERS.items() if tool != "rusket eclat" or suits}


def as_table(run: Callable, *case: Any) -> pd.DataFrame:
    return run(*case).to_frame()


def itemsets(folder: Path) -> None:
    """rusket ends in arrays, as our result does. pyfim ends in tuples, as `to_frame()` does."""
    arrays, tuples = ["rusket, ms", "basketlib, ms"], ["pyfim, ms", "With `to_frame()`, ms"]
    for title, cases in [("High support", HIGH), ("Low support", LOW), ("Other inputs", OTHER)]:
        header(title, "Itemsets", *arrays, "Times as fast", *tuples, "Times as fast")
        ratios = []
        for name, count in cases:
            frame = load(name, folder)
            tools = peers(name, count) | {"table": partial(as_table, with_basketlib)}
            ms = race({tool: partial(run, frame, count) for tool, run in tools.items()}, 3)
            rusket, pyfim = (
                min(t for tool, t in ms.items() if peer in tool) for peer in ("rusket", "pyfim")
            )
            ratios.append(pair := (rusket / ms["basketlib"], pyfim / ms["table"]))
            times = rusket, ms["basketlib"], pair[0], pyfim, ms["table"], pair[1]
            row(f"{name} {count:,}", f"{len(with_basketlib(frame, count)):,}", *times)
        first, second = map(geometric_mean, zip(*ratios, strict=True))
        row("geometric mean", "", "", "", first, "", "", second)


def condensed(folder: Path) -> None:
    header("Closed and maximal", "Itemsets", "pyfim, ms", "With `to_frame()`, ms", "Times as fast")
    for name, count in LOW:
        frame = load(name, folder)
        for kind in ["closed", "maximal"]:
            runners = {
                m: partial(with_pyfim, m, frame, count, target=kind) for m in ("eclat", "fpgrowth")
            }
            ms = race(runners | {"ours": partial(as_table, with_basketlib, frame, count, kind)}, 3)
            best, found = min(ms["eclat"], ms["fpgrowth"]), len(with_basketlib(frame, count, kind))
            row(f"{name} {count:,}, {kind}", f"{found:,}", best, ms["ours"], best / ms["ours"])


def our_rules(frame: pd.DataFrame, count: int, confidence: float) -> bl.Rules:
    baskets = bl.Baskets.from_frame(frame, "basket", "item")
    return bl.association_rules(baskets, min_count=count, min_confidence=confidence)


def their_rules(method: str, frame: pd.DataFrame, count: int, confidence: float) -> Any:
    return with_pyfim(
        method, frame, count, target="r", conf=100 * confidence, mode="o", zmin=2, report="aC"
    )


def rules(folder: Path) -> None:
    steps = ["non_redundant", "significant"]
    ours = ["With `to_frame()`, ms", "Times as fast", "Without, ms"]
    header("Rules", "Found", "pyfim, ms", *ours, *(f"then `{s}()`" for s in steps))
    for name, count, confidence in RULES:
        case = load(name, folder), count, confidence
        runners: dict = {m: partial(their_rules, m, *case) for m in ("eclat", "fpgrowth")}
        runners |= {"table": partial(as_table, our_rules, *case), "ours": partial(our_rules, *case)}
        found = our_rules(*case)
        ms = race(runners | {s: getattr(found, s) for s in steps}, 3)
        best = min(ms["eclat"], ms["fpgrowth"])
        times = best, ms["table"], best / ms["table"], ms["ours"], *(ms[step] for step in steps)
        row(f"{name} {count:,}, confidence {confidence}", f"{len(found):,}", *times)


def memory(folder: Path) -> None:
    tools = ["rusket fpgrowth", "pyfim fpgrowth", "pyfim eclat", "basketlib"]
    header("Peak MB: the call's own (the whole process)", *tools)
    for name, count in LOW:
        frame = load(name, folder)
        peaks = [extra_memory(MINERS[tool], (frame[:8], 1), (frame, count)) for tool in tools]
        row(f"{name} {count:,}", *(f"{own} ({whole})" for own, whole in peaks))


def cold(_: Path) -> None:
    program = """
import time, basketlib as bl
start = time.perf_counter()
bl.association_rules(bl.datasets.four_baskets())
print(f"{time.perf_counter() - start:.1f}", end="")"""
    header("First call in a process", "Seconds")
    with tempfile.TemporaryDirectory() as cache:
        for name in ["ever, which compiles", "after that"]:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache, "TQDM_DISABLE": "1"}
            row(
                name,
                subprocess.check_output(
                    [sys.executable, "-c", program], env=environment, text=True
                ),
            )


def agreement(folder: Path) -> None:
    """Every itemset and count on real data, against pyfim and mlxtend. A difference is an error."""
    from mlxtend.frequent_patterns import fpgrowth

    header("Equal counts", "Peer", "Compared")
    for name, count in [*HIGH, *LOW[:2], ("chess", 2000), LOW[3]]:
        frame = load(name, folder)
        items = pd.unique(frame["item"]).tolist()
        for kind in ["all", "closed", "maximal"]:
            found = with_pyfim("fpgrowth", frame, count, target=kind[0])
            theirs = {tuple(sorted(items[i] for i in each)): n for each, n in found}
            assert theirs == {
                each.itemsets: each.count for each in with_basketlib(frame, count, kind)
            }
            row(f"{name} {count:,}, {kind}", "pyfim", f"{len(theirs):,}")
    for name, count in HIGH:
        frame = load(name, folder)
        baskets = bl.Baskets.from_frame(frame, "basket", "item").commonest(1500)
        # Half a basket below the threshold, since mlxtend can lose itemsets that are right on it.
        found = fpgrowth(baskets.to_onehot(), (count - 0.5) / len(baskets), use_colnames=True)
        theirs = {tuple(sorted(each)): round(s * len(baskets)) for s, each in found.to_numpy()}
        assert theirs == {
            r.itemsets: r.count for r in bl.frequent_itemsets(baskets, min_count=count)
        }
        row(f"{name} {count:,}", "mlxtend", f"{len(theirs):,}")


if __name__ == "__main__":
    for part in [itemsets, condensed, rules, memory, cold, agreement]:
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Path(sys.argv[1]))
