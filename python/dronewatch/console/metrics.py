"""The sensors' health and counts, for Prometheus."""

from collections import Counter
from collections.abc import Iterator

from fastapi import APIRouter
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from starlette.responses import Response

from dronewatch.console.discoveries import unreviewed
from dronewatch.console.fleet import dropped_messages
from dronewatch.console.parameters import Kept
from dronewatch.core.records import LISTENING, STOPPED
from dronewatch.events.health import FAULTS
from dronewatch.history.reader import History
from dronewatch.history.records import LOST, UNRECORDED
from dronewatch.recognition.naming import UNKNOWN

router = APIRouter()

STATES = LISTENING, STOPPED, LOST, UNRECORDED, *FAULTS
# By their keys in a status.
OF_A_SENSOR = {
    "frames": (CounterMetricFamily, "frames", "Frames made since the sensor started."),
    "drops": (CounterMetricFamily, "dropped_frames", "Frames dropped while it was behind."),
    "overflows": (CounterMetricFamily, "overflows", "Gaps in its radio's samples."),
    "rate_hz": (GaugeMetricFamily, "sample_rate_hertz", "Samples a second that it takes in."),
    "load": (GaugeMetricFamily, "load_cores", "Cores that it keeps busy."),
    "clipping": (GaugeMetricFamily, "clipping_ratio", "The share of values at full scale."),
}


@router.get("/metrics", include_in_schema=False)
def metrics(history: Kept) -> Response:
    return Response(generate_latest(Collector(history)), media_type=CONTENT_TYPE_LATEST)


class Collector:
    def __init__(self, history: History) -> None:
        self._history = history

    def collect(self) -> Iterator[Metric]:
        yield from self._sensors()
        yield from self._links()
        site = self._history.site
        help = "Sensors' messages that the hub has dropped."
        dropped = CounterMetricFamily("dronewatch_dropped_messages", help, labels=["reason"])
        for reason, count in dropped_messages(site.folder).items():
            dropped.add_metric([reason], count)
        yield dropped
        for name, help, value in [
            ("model_version", "The site's current model.", site.version),
            (
                "unreviewed_classes",
                "Discovered classes that wait for a decision.",
                unreviewed(site),
            ),
            ("pooled_unknowns", "Unknown sightings that are not yet learned.", len(site.pool)),
        ]:
            yield GaugeMetricFamily(f"dronewatch_{name}", help, value)

    def _sensors(self) -> Iterator[Metric]:
        names = ["sensor", "source"]
        # Of two that share their labels, the one that cannot hear is what matters.
        ranked = sorted(self._history.sensors(), key=lambda one: one.state != LISTENING)
        sensors = {(one.sensor, one.status.get("source") or ""): one for one in ranked}
        up = GaugeMetricFamily("dronewatch_listening", "1 if the sensor can hear.", labels=names)
        states = GaugeMetricFamily("dronewatch_state", "1 for its state.", labels=[*names, "state"])
        for labels, sensor in sensors.items():
            up.add_metric(labels, int(sensor.state == LISTENING))
            for state in STATES:
                states.add_metric([*labels, state], int(state == sensor.state))
        yield from (up, states)
        for key, (kind, name, help) in OF_A_SENSOR.items():
            family = kind(f"dronewatch_{name}", help, labels=names)
            for labels, sensor in sensors.items():
                if sensor.is_running and key in sensor.status:
                    family.add_metric(labels, sensor.status[key])
            yield family

    def _links(self) -> Iterator[Metric]:
        """Events count under the name that they had, because a counter must never fall."""
        ever, now = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
        for link in self._history.links():
            ever[link.sensor, link.heard_as or UNKNOWN] += link.events
            now[link.sensor, link.label or UNKNOWN, link.kind] = 0
        now.update((one.sensor, one.label or UNKNOWN, one.kind) for one in self._history.on_air())
        names = ["sensor", "label"]
        events = CounterMetricFamily("dronewatch_events", "Links that have appeared.", labels=names)
        on_air = GaugeMetricFamily(
            "dronewatch_links_on_air", "Links on the air now.", labels=[*names, "kind"]
        )
        for family, counts in (events, ever), (on_air, now):
            for labels, count in counts.items():
                family.add_metric(labels, count)
            yield family
