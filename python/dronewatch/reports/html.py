"""HTML pages that need no script, other file or network. Each template extends page.html."""

import base64
import io

import jinja2
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE = "#1f6fb5", "#d9730d"


def render(template: str, **values: object) -> str:
    """Every value is escaped, so a name is only ever text."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("dronewatch.reports"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(template).render(values)


def chart(across: str, up: str) -> Axes:
    axes = Figure((5.6, 3.4), layout="constrained").add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def picture(axes: Axes) -> str:
    """The whole figure that these axes are in, as the `src` of an image."""
    file = io.BytesIO()
    axes.figure.canvas.print_figure(file, format="svg")
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()
