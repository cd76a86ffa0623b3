"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

INPUT = "What an input does not say"

ModelOption = Annotated[
    Path | None,
    Option(
        help="A model, or a site for its current model.",
        show_default="the site's model, else the starter",
    ),
]
SiteOption = Annotated[
    Path | None, Option(help="The folder that unknowns are pooled and learned in. Made if missing.")
]
MinSize = Annotated[int, Option(min=2, help="The fewest frames that can make a new class.")]
Rate = Annotated[float | None, Option(help="Samples a second.", rich_help_panel=INPUT)]
Freq = Annotated[float | None, Option(help="Centre frequency in Hz.", rich_help_panel=INPUT)]
Format = Annotated[
    str | None, Option(help="Sample type: cf32, cs16, cs8 or cu8.", rich_help_panel=INPUT)
]
Channel = Annotated[
    int | None, Option(help="Which of a recording's channels, from 0.", rich_help_panel=INPUT)
]
