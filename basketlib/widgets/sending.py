"""A button that brings a file from the browser to the kernel, a piece at a time.

`ipywidgets.FileUpload` sends a file as one message. Jupyter's server hangs up on a message of over
10 MB, and the kernel never hears of it. Pieces pass any server, and the size can be checked first.
"""

import base64
import json
import os
from collections.abc import Callable
from importlib import resources
from typing import Any

import ipywidgets as w
import traitlets

from basketlib._base.errors import BasketError
from basketlib.widgets.live import text

MB = 1_000_000
PIECE = 3 * MB
MOST_BYTES = 200 * MB
MEMORY_PER_BYTE = 40  # Reading very short lines takes half of this. Jupyter needs some too.
SCRIPT = resources.files(__package__).joinpath("sending.js").read_text("utf-8")


def upload_limit() -> int:
    """The largest upload, in bytes. Binder, like any JupyterHub, says how much memory it gives."""
    memory = os.environ.get("MEM_LIMIT", "")
    if not memory.isdecimal() or int(memory) == 0:
        return MOST_BYTES
    return min(MOST_BYTES, int(memory) // MEMORY_PER_BYTE // MB * MB)


class Letterbox(w.Text):
    """A hidden text box. The script puts a message in `value`, and `placeholder` is the receipt."""

    value = traitlets.Unicode().tag(sync=True, echo_update=False)


class UploadButton(w.Box):
    """Calls `on_file` with each whole file, and until then `on_no_file` with why there is none."""

    def __init__(
        self, on_file: Callable[[dict[str, Any]], None], on_no_file: Callable[[BasketError], None]
    ) -> None:
        self._on_file, self._on_no_file = on_file, on_no_file
        self._limit = upload_limit()
        self._heading: dict[str, Any] = {}
        self._content = bytearray()
        self.letterbox = Letterbox(layout={"display": "none"})
        self.letterbox.observe(self._receive, "value")
        button = w.HTML(
            '<button class="jupyter-button jupyter-widgets" style="width:130px; margin:0" '
            'onclick="this.nextSibling.click()">'
            '<i class="fa fa-upload"></i><span class="basketlib-label">Upload</span></button>'
            f'<input type="file" hidden onchange="({text(SCRIPT)})(this, {self._limit}, {PIECE})">',
            layout={"margin": "2px 16px 2px 0"},
        )
        super().__init__([button, self.letterbox])
        self.add_class("basketlib-upload")

    def _receive(self, _change: Any) -> None:
        if not self.letterbox.value:
            return
        message = json.loads(self.letterbox.value)
        self.letterbox.value, self.letterbox.placeholder = "", message["receipt"]
        if "name" in message:
            self._begin(message)
        elif message["upload"] != self._heading.get("upload"):
            return  # It is part of a file that a newer one has replaced.
        elif "problem" in message:
            self._give_up(f"could not be sent. {message['problem']}")
        else:
            self._content += base64.b64decode(message["piece"])
        if len(self._content) == self._heading.get("size"):
            file = {"name": self._heading["name"], "content": bytes(self._content)}
            self._heading, self._content = {}, bytearray()
            self._on_file(file)

    def _begin(self, heading: dict[str, Any]) -> None:
        self._heading, self._content = heading, bytearray()
        if heading["size"] <= self._limit:
            self._on_no_file(BasketError(f"{heading['name']} is on its way."))
        else:
            self._give_up(
                f"is too large to upload: it has {heading['size'] / MB:,.1f} MB, and the limit "
                f"here is {self._limit // MB} MB. Upload a smaller file, or put this one beside "
                "the notebook and give its name to file_reader."
            )

    def _give_up(self, reason: str) -> None:
        self._on_no_file(BasketError(f"{self._heading['name']} {reason}"))
        self._heading, self._content = {}, bytearray()
