"""What all figures share: sizes, colours, and labels that show users' text as typed."""

import base64
import html
import io
import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.font_manager import fontManager
from matplotlib.patches import Patch
from matplotlib.transforms import offset_copy

from basketlib._base.labels import by_item
from basketlib.shop import SMALL_SHOP

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ["#E69F00", "#D55E00", "#56B4E9", "#CC79A7", "#009E73", "#0072B2", "#F0E442", "#000000"]
ORANGE, RED, SKY, PINK, GREEN, BLUE = PALETTE[:6]
INK, GREY, PALE = "#222222", "#BBBBBB", "#EEEEEE"
SMALL, NORMAL, LARGE = 11, 12, 14
MOST_LABELS = 60
MOST_DOTS = 20_000

# matplotlib's own font has no Chinese, Japanese or Korean. It falls back on any of these.
FALLBACKS = ["Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"]
rcParams["font.family"] += [name for name in FALLBACKS if name in fontManager.get_font_names()]

type Truth = pd.Series | Mapping | None


def panels(n: int = 2, width: float = 11, height: float = 4.5) -> Any:
    """A new figure with n axes side by side, to pass as `ax=`."""
    import matplotlib.pyplot as plt

    return plt.subplots(1, n, figsize=(width, height), layout="constrained")[1]


def axes(ax: Axes | None, width: float = 8, height: float = 4.5) -> Axes:
    ax = panels(1, width, height) if ax is None else ax
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=SMALL)
    return ax


def name(ax: Axes, title: str = "", x: str = "", y: str = "") -> None:
    ax.set_title(title, fontsize=LARGE, loc="left", parse_math=False)
    ax.set_xlabel(x, fontsize=NORMAL, parse_math=False)
    ax.set_ylabel(y, fontsize=NORMAL, parse_math=False)


def shorten(label: Any, most: int = 36) -> str:
    """A label on one line. A long one loses its middle, since codes tend to come last."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+", " ", str(label))
    tail = most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def rule_name(left: Iterable[Any], right: Iterable[Any]) -> str:
    return " → ".join(shorten(", ".join(map(str, side))) for side in (left, right))


def height_for(n_rows: int) -> float:
    return max(3, 1.3 + 0.2 * n_rows) if n_rows <= MOST_LABELS else 6


def legend(ax: Axes, handles: list, labels: Iterable[Any], **where: Any) -> None:
    box = ax.legend(handles, ["-"] * len(handles), fontsize=SMALL, frameon=False, **where)
    # Set afterwards, or matplotlib would hide a label that starts with an underscore.
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=shorten(label), parse_math=False)


def category_colours(categories: pd.Series) -> dict[Hashable, str]:
    """The small shop's categories keep their colours. Elsewhere the largest few get one."""
    present = set(categories.tolist())
    if present <= SMALL_SHOP.keys():
        return {c: colour for c, colour in zip(SMALL_SHOP, PALETTE, strict=False) if c in present}
    sizes = categories.value_counts()
    largest = sorted(present, key=lambda c: (-sizes[c], str(c)))[: len(PALETTE)]
    return dict(zip(sorted(largest, key=str), PALETTE, strict=False))


def category_legend(ax: Axes, items: pd.Index, truth: Truth, **where: Any) -> None:
    if truth is None:
        return
    categories = by_item("truth", truth, items)
    colours = category_colours(categories)
    if rest := categories.nunique() - len(colours):
        colours[f"{rest} more"] = GREY
    where = where or {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    legend(ax, [Patch(color=c) for c in colours.values()], colours, handlelength=1, **where)


def label_rows(ax: Axes, items: pd.Index, order: np.ndarray, truth: Truth) -> None:
    """Beside row i go the name of `items[order[i]]` and a chip in its true category's colour."""
    left: Any = ax.get_yaxis_transform()
    if truth is not None:
        categories = by_item("truth", truth, items)
        colours, listed = category_colours(categories), categories.tolist()
        chips = [[(-0.035, y - 0.5), (-0.008, y - 0.5), (-0.008, y + 0.5), (-0.035, y + 0.5)]
                 for y in range(len(order))]  # fmt: skip
        faces = [colours.get(listed[i], GREY) for i in order]
        strip = PolyCollection(chips, facecolors=faces, linewidths=0, transform=left, clip_on=False)
        ax.add_collection(strip, autolim=False)
        ax.text(-0.04, 0, " ", transform=left)  # The layout makes room for text, not for chips.
    if len(order) <= MOST_LABELS:
        x, names = -0.01 if truth is None else -0.045, items.tolist()
        # Placing by the baseline keeps tall and short names level with their rows.
        level = offset_copy(left, ax.get_figure(), y=-0.3 * SMALL, units="points")  # type: ignore[arg-type]
        for y, i in enumerate(order):
            text = shorten(names[i])
            ax.text(x, y, text, transform=level, ha="right", fontsize=SMALL, parse_math=False)


def show(alt: str) -> None:
    """Show the current figure in a notebook, with a description for those who cannot see it."""
    import matplotlib.pyplot as plt
    from IPython.display import display

    figure, file = plt.gcf(), io.BytesIO()
    figure.savefig(file, format="png", dpi=110, facecolor="white", metadata={"Software": None})
    plt.close(figure)
    display(image_output(file.getvalue(), alt), raw=True, metadata={"image/png": {"alt": alt}})


def image_output(png: bytes, alt: str) -> dict[str, str]:
    """JupyterLab reads alt text only from HTML; other viewers want the plain image."""
    data = base64.b64encode(png).decode()
    tag = (
        f'<img src="data:image/png;base64,{data}" alt="{html.escape(alt)}" style="max-width:100%">'
    )
    return {"text/html": tag, "image/png": data, "text/plain": alt}
