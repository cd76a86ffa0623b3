"""What the history answers with. A record's fields are the keys of its JSON."""

from dataclasses import dataclass, field

from dronewatch.core.records import STOPPED, Json, Levels, Record

# Of a sensor that has fallen silent without stopping, and of the links that it had on the air.
LOST = "lost"
LOST_AFTER = 3.0  # seconds without a heartbeat
# Of a sensor that runs but cannot write its history, as on a full disk.
UNRECORDED = "unrecorded"


@dataclass(frozen=True)
class KeptEvent(Record):
    """One link's time on the air, under the name that its class has now."""

    id: int
    sensor: str
    label: str | None  # None for an unknown
    heard_as: str | None  # its label at the time
    kind: str  # drone, friendly, unreviewed, ambient, unknown or removed
    friendly: bool
    start: float  # POSIX UTC. A recording that has no date is placed where it was played.
    end: float
    ending: str | None  # gone, stopped or lost. None while it is on the air.
    freq_low_hz: float
    freq_high_hz: float
    snr_db: float  # the latest
    peak_snr_db: float
    frames: int
    source: str | None
    live: bool
    first_time: float  # as in its messages
    last_time: float
    has_picture: bool
    snapshot: str | None  # the path of its I/Q
    levels: Levels = field(hash=False)


@dataclass(frozen=True)
class Sensor(Record):
    run: int
    sensor: str
    state: str  # as in its status, or lost, or unrecorded
    heard_at: float
    status: Json = field(hash=False)  # its latest

    @property
    def is_running(self) -> bool:
        return self.state not in (STOPPED, LOST)


@dataclass(frozen=True)
class Listening(Record):
    """A stretch of one state. Between these, nobody listened."""

    sensor: str
    source: str | None  # of a radio. Recordings count as one.
    state: str
    live: bool
    start: float
    end: float


@dataclass(frozen=True)
class Activity(Record):
    """One class's events that began in one stretch of the timeline."""

    label: str | None
    kind: str
    events: int
    start: float
    end: float
