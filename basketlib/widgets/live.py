"""A panel ties controls to a readout and a picture, and leaves a still in the notebook."""

import html
from collections.abc import Callable, Iterable
from importlib import resources
from typing import Any

import ipywidgets as w
import pandas as pd
from IPython.display import DisplayHandle, display

from basketlib._base.errors import BasketError
from basketlib.plots.style import image_output
from basketlib.widgets.picture import Picture

DEAD = "This widget has lost its kernel."
REVIVE = "To move it, choose Run → Run All Cells in JupyterLab."
# What a panel and its still need of JupyterLab's page. It travels with the still, and is saved.
PAGE = resources.files(__package__).joinpath("page.html").read_text("utf-8")


class Panel(w.VBox):
    """Controls, a readout and a picture. `update` takes the controls' values and returns HTML.

    Updates run in the handler itself. The browser then holds back a dragged slider's values until
    the last one is dealt with, and sends only the newest, so no backlog can build up.
    """

    def __init__(
        self,
        update: Callable[..., str],
        controls: dict[str, w.Widget],
        picture: Picture | None = None,
        row: Iterable[w.Widget] | None = None,
        *,
        readout_last: bool = False,
    ) -> None:
        """`row` is what stands at the top, if that is not simply the controls.

        A readout whose height varies goes last, so that the picture stays still.
        """
        super().__init__()
        self.controls, self.picture, self._update = controls, picture, update
        self.readout = w.HTML()
        self._alt = {"image/png": {"alt": picture.alt}} if picture else {}
        self._stills: list[DisplayHandle] = []
        top = w.Box(list(row or controls.values()), layout={"flex_flow": "row wrap"})
        # An image widget takes no alt text, so a label for screen readers stands in for it.
        label = f'<span role="img" aria-label="{text(picture.alt)}"></span>' if picture else ""
        notes = w.HTML(
            f"<style>.still-{self.model_id} {{ display: none }}</style>{label}"
            f'<p class="basketlib-dead" hidden><b>{DEAD}</b> {REVIVE}</p>',
            layout={"margin": "0"},
        )
        drawn = [picture.image] if picture else []
        shown = [*drawn, self.readout] if readout_last else [self.readout, *drawn]
        self.children = [top.add_class("basketlib-controls"), notes, *shown]
        self.add_class("basketlib-live")
        self._show(self._run())  # Bad arguments raise here, in the user's own cell.
        for control in controls.values():
            control.observe(self.refresh, "value")

    def refresh(self, _change: Any = None) -> None:
        try:
            markup, visibility = self._run(), "visible"
        except BasketError as error:  # The last picture no longer matches the controls.
            markup, visibility = f'<span role="alert">{text(error)}</span>', "hidden"
        self._show(markup)
        if self.picture:
            self.picture.image.layout.visibility = visibility
        for still in self._stills:
            still.update(self._still(), raw=True, metadata=self._alt)

    def _run(self) -> str:
        return self._update(**{name: control.value for name, control in self.controls.items()})

    def _show(self, markup: str) -> None:
        look = "font-size:16px; line-height:1.5; padding:4px 0"
        self.readout.value = f'<div class="mathjax_ignore" style="{look}">{markup}</div>'

    def _still(self) -> dict[str, str]:
        """The panel as it stands, as an ordinary output. The panel hides it while it lives."""
        shown, note = {"text/html": ""}, f"This is a still picture of a widget. {REVIVE}"
        if self.picture and self.picture.image.layout.visibility != "hidden":
            shown = image_output(self.picture.image.value, self.picture.alt)
        settings = [
            f"{each.description}: {getattr(each, 'label', each.value)}"
            for each in self.controls.values()
            if each.layout.display != "none"
        ]
        markup = (
            f'<div class="basketlib-still still-{self.model_id} mathjax_ignore">'
            f"<p><i>{note}</i></p><p>{text(' · '.join(settings))}</p>"
            f"{self.readout.value}{shown['text/html']}</div>"
        )
        return shown | {"text/html": markup + PAGE, "text/plain": note}

    def _ipython_display_(self) -> None:
        view = self._repr_mimebundle_()
        del view["text/plain"]
        display(view, raw=True)
        self._stills.append(display(self._still(), raw=True, metadata=self._alt, display_id=True))


def text(value: Any) -> str:
    """Anything, made safe to put in HTML."""
    return html.escape(str(value))


def figures(values: dict[str, str], note: str = "") -> str:
    """Named numbers in a line, and then a note."""
    cell = '<span style="margin-right:1.5em; white-space:nowrap">{} <b>{}</b></span>'
    return " ".join(cell.format(name, value) for name, value in values.items()) + text(note)


def table(frame: pd.DataFrame) -> str:
    """A table in the notebook's own style, with its cells made safe."""
    with pd.option_context("display.max_colwidth", None):
        return f'<div class="jp-RenderedHTMLCommon">{frame.to_html(index=False, border=0)}</div>'
