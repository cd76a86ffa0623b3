"""Frames come faster than anyone can read them. This chooses the ones to show."""

import math
from dataclasses import dataclass
from typing import Any

from dronewatch.core.records import Origin

MOST_WAITING = 16  # labels, each of which keeps a picture alive

Box = tuple[int, int, int, int]  # start and stop row, low and high column
Links = dict[str | None, list[Box]]  # by label


@dataclass(frozen=True, eq=False)
class Scene:
    """A frame's picture, and the links that were found in it."""

    origin: Origin
    pdu: Any
    links: Links


class Playlist:
    """Every label gets its turn, and stays in view for `hold` seconds after it was last drawn."""

    def __init__(self, hold: float) -> None:
        self._hold = hold
        self._waiting: dict[str | None, Scene] = {}  # the newest of each label, longest wait first
        self._newest: Scene | None = None
        self._shown: Scene | None = None
        self._held_until = -math.inf

    def add(self, scene: Scene) -> None:
        self._newest = scene
        for label in scene.links:
            if label in self._waiting or len(self._waiting) < MOST_WAITING:
                self._waiting[label] = scene

    def scene_at(self, now: float) -> Scene | None:
        scene = next(iter(self._waiting.values()), self._newest)
        if scene and scene is not self._shown and not self._would_cut_short(scene, now):
            self._shown, self._held_until = scene, now + self._hold
            for label in scene.links:
                self._waiting.pop(label, None)
        return self._shown

    def _would_cut_short(self, scene: Scene, now: float) -> bool:
        held = self._shown.links if self._shown and now < self._held_until else {}
        return any(label not in scene.links for label in held)
