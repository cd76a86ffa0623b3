"""A sensor as a device of Home Assistant, by its MQTT discovery."""

import hashlib
from typing import Any

from dronewatch.core.records import Json
from dronewatch.outputs.text import json_line, link_name

PREFIX = "homeassistant"
LONGEST_STATE = 255  # that Home Assistant takes
# Each entity's platform, name and device class, the topic that it reads, and what it reads there.
ENTITIES = [
    ("binary_sensor", "Drone", "safety", "links", "'ON' if value_json.alert else 'OFF'"),
    ("sensor", "Links", None, "links", "value_json.summary"),
    ("sensor", "State", None, "state", "value_json.state"),
    (
        "binary_sensor",
        "Fault",
        "problem",
        "state",
        "'OFF' if value_json.state == 'listening' else 'ON'",
    ),
]


class HomeAssistant:
    """`own` is the sensor's topic, under which its availability and its state are."""

    def __init__(self, own: str) -> None:
        # An id may hold only letters, digits, - and _.
        self._id = f"dronewatch_{hashlib.sha256(own.encode()).hexdigest()[:12]}"
        self._own, self._sensor = own, ""
        self._on_air: dict[Any, Json] = {}

    def follow(self, message: Json) -> None:
        """An event or a status."""
        self._sensor = message.get("sensor") or self._sensor
        if message.get("event") == "gone":
            self._on_air.pop(message.get("id"), None)
        elif "event" in message:
            self._on_air[message.get("id")] = message

    def retained(self) -> dict[str, str]:
        """What each topic should hold. It waits for the name, which entities' ids are made of."""
        if not self._sensor:
            return {}
        links = [(one.get("label"), bool(one.get("friendly"))) for one in [*self._on_air.values()]]
        summary = ", ".join(sorted({link_name(*one) for one in links}))
        on_air = {
            "alert": not all(friendly for _, friendly in links),
            "summary": summary[:LONGEST_STATE] or "quiet",
        }
        topics: dict[str, Json] = {}
        for platform, name, kind, topic, value in ENTITIES:
            topics[f"{PREFIX}/{platform}/{self._id}/{name.lower()}/config"] = {
                "name": name,
                "unique_id": f"{self._id}_{name.lower()}",
                "state_topic": f"{self._own}/{topic}",
                "value_template": f"{{{{ {value} }}}}",
                "availability_topic": f"{self._own}/availability",
                "device": {
                    "identifiers": [self._id],
                    "name": self._sensor,
                    "model": "gr-dronewatch",
                },
            } | ({"device_class": kind} if kind else {})
        topics[f"{self._own}/links"] = on_air
        return {topic: json_line(payload) for topic, payload in topics.items()}
