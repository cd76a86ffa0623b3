"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dronewatch.core.defaults import HISTORY_DAYS, HISTORY_MB, RecipeName
from dronewatch.core.units import hertz

INPUT = "What an input does not say"


def in_hertz(help: str, **settings: Any) -> Any:
    """The option for a rate or a frequency, which takes 20M as well as 20e6."""
    return Option(help=help, parser=hertz, metavar="HZ", **settings)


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
Rate = Annotated[float | None, in_hertz("Samples a second, as 20e6 or 20M.", rich_help_panel=INPUT)]
Freq = Annotated[
    float | None, in_hertz("Centre frequency, as 2.44e9 or 2.44G.", rich_help_panel=INPUT)
]
Format = Annotated[
    str | None, Option(help="Sample type: cf32, cs16, cs8 or cu8.", rich_help_panel=INPUT)
]
Channel = Annotated[
    int | None, Option(help="Which of a recording's channels, from 0.", rich_help_panel=INPUT)
]

TRAINING, FRAME = "Training", "Frame size"

RecipeOption = Annotated[
    RecipeName,
    Option(
        help="`paper` is the published method; `paper-compact` is that with a small encoder.",
        rich_help_panel=TRAINING,
    ),
]
Accept = Annotated[
    float,
    Option(
        min=0.5, max=0.999, help="The share of known frames to accept.", rich_help_panel=TRAINING
    ),
]
Seed = Annotated[
    int,
    Option(min=0, max=2**32, help="The same seed gives the same model.", rich_help_panel=TRAINING),
]
Steps = Annotated[
    int | None,
    Option(
        min=0,
        help="Batches to train the encoder on. 0 keeps the pretrained one.",
        show_default="by the data set's size",
        rich_help_panel=TRAINING,
    ),
]
Ambient = Annotated[
    list[str] | None,
    Option(help="A class that is background, not a drone. Repeat it for more.", metavar="CLASS"),
]
Force = Annotated[bool, Option("--force", help="Replace what the outputs already hold.")]
Fft = Annotated[
    int | None, Option(help="Samples in an FFT.", show_default="256", rich_help_panel=FRAME)
]
Average = Annotated[
    int | None, Option(help="FFTs in a row.", show_default="8", rich_help_panel=FRAME)
]
Rows = Annotated[
    int | None, Option(help="Rows in a frame.", show_default="512", rich_help_panel=FRAME)
]

RADIO, LEARNING, EVENTS = "Radio", "Learning", "Events"

Sources = Annotated[
    list[str], Argument(help="Recordings, folders of them, -, uhd:ARGS or soapy:ARGS.")
]
SiteArgument = Annotated[Path, Argument(help="The site's folder.")]
Duration = Annotated[float | None, Option(help="Stop after these seconds of signal.")]
Gain = Annotated[float, Option(help="In dB.", rich_help_panel=RADIO)]
Antenna = Annotated[str | None, Option(help="Such as RX2.", rich_help_panel=RADIO)]
LoOffset = Annotated[
    float, in_hertz("Move the oscillator and its DC spike by these Hz.", rich_help_panel=RADIO)
]
Scan = Annotated[
    list[str] | None,
    Option(
        help="Step across 433, 868, 915, 1.2, 2.4, 5.3, 5.8, or edges as 2400-2440MHz. Repeatable.",
        metavar="BAND",
        rich_help_panel=RADIO,
    ),
]
SettleTime = Annotated[
    float, Option(min=0, max=2, help="Seconds dropped after each retune.", rich_help_panel=RADIO)
]
TuneSeconds = Annotated[
    float,
    Option(
        min=0,
        help="CPU seconds of fine-tuning after a discovery, if PyTorch is there. 0 turns it off.",
        rich_help_panel=LEARNING,
    ),
]
Provider = Annotated[str, Option(help="Where onnxruntime runs the networks, such as cpu or cuda.")]
HistoryDays = Annotated[
    float | None,
    Option(
        help="Older events leave the site's history.",
        show_default=f"as last given, or {HISTORY_DAYS:g}",
        rich_help_panel=EVENTS,
    ),
]
HistoryMb = Annotated[
    float | None,
    Option(
        help="Over this size, its oldest pictures and events go.",
        show_default=f"as last given, or {HISTORY_MB:g}",
        rich_help_panel=EVENTS,
    ),
]
