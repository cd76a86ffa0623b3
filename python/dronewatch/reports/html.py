"""HTML pages that need no script, other file or network. Each template extends page.html."""

import base64
import functools
import io
import os
from pathlib import Path

import jinja2
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dronewatch.core.files import drafted
from dronewatch.errors import DronewatchError

BLUE, ORANGE = "#1f6fb5", "#d9730d"


def render(template: str, **values: object) -> str:
    """Every value is escaped, so a name is only ever text."""
    return templates().get_template(template).render(values)


def write_page(out: Path, text: str) -> None:
    """Whole or not at all, so that a full disk spares the page that was there."""
    try:
        with drafted(out.resolve()) as draft, draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise DronewatchError(
            f"Cannot write {out}: {error.strerror}. Name a file in another folder."
        ) from error


def chart(across: str, up: str) -> Axes:
    axes = Figure((5.6, 3.4), layout="constrained").add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def picture(axes: Axes) -> str:
    """The whole figure that these axes are in, as the `src` of an image."""
    file = io.BytesIO()
    axes.figure.canvas.print_figure(file, format="svg")
    return embedded("svg+xml", file.getvalue())


def embedded(kind: str, image: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


@functools.cache
def templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("dronewatch.reports"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
