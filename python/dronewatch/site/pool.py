"""The unknown emitters that a site has heard and not yet learned."""

import hashlib
import json
import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
import pydantic

from dronewatch.core.arrays import Embeddings, Numbers
from dronewatch.core.inference import LARGEST
from dronewatch.core.records import Json, MalformedRecord
from dronewatch.core.validation import first_fault
from dronewatch.recognition.gates.base import Floats
from dronewatch.recognition.model import Freqs, Model
from dronewatch.recognition.pipeline import Unknown
from dronewatch.recognition.thinning import thin_by_density
from dronewatch.site.database import Count, Database
from dronewatch.site.sightings import Heard, Sighting, freq_of

CAP = 10_000
BATCH = 256
ANOTHER_INPUT = 1 << 30
_THESE = "id IN (SELECT value FROM json_each(?))"
_HEARD = pydantic.TypeAdapter(Heard)
_StoredHeard = Annotated[Heard, pydantic.Json]
_StoredSighting = Annotated[Sighting, pydantic.Json]


class Pooled(NamedTuple):
    ids: Numbers
    frames: Numbers  # equal for the emitters of one frame
    embeddings: Embeddings
    hosts: np.ndarray  # of what each came and went with, as `Unknown.heard` has it
    moments: Numbers  # one apart for the frames of an input, and far apart for two inputs
    freqs: Freqs  # NaN where the centre is not known
    distances: Floats | None = None  # from the current model's classes, if already measured

    @classmethod
    def of(cls, unknowns: Sequence[Unknown]) -> "Pooled":
        embeddings = np.array([one.embedding for one in unknowns], np.float32)
        rows = [(n, one.frame, one.heard) for n, one in enumerate(unknowns)]
        return cls.from_rows(rows, embeddings)

    @classmethod
    def from_rows(cls, rows: list[tuple[int, int, Json]], embeddings: Embeddings) -> "Pooled":
        numbers = [(id, frame, _moment(heard)) for id, frame, heard in rows]
        ids, frames, moments = np.array(numbers, np.int64).reshape(-1, 3).T
        hosts = np.array([heard.get("host") for *_, heard in rows], object)
        freqs = np.array([freq_of(heard) for *_, heard in rows], np.float64)
        return cls(ids, frames, embeddings, hosts, moments, freqs)

    def only(self, chosen: np.ndarray) -> "Pooled":
        columns: list[Any] = [None if column is None else column[chosen] for column in self]
        return Pooled(*columns)


class Pool:
    def __init__(self, database: Database) -> None:
        self._db = database

    def __len__(self) -> int:
        return self._db.count("SELECT count(*) FROM pool")

    @property
    def unexamined(self) -> int:
        """How many have joined since it was last clustered."""
        return self._db.count(
            "SELECT count(*) FROM pool WHERE id > (SELECT examined FROM counters)"
        )

    def add(self, unknowns: Iterable[Unknown]) -> bool:
        """Whether they took it over its cap. A recording that is read twice counts once."""
        rows = []
        for one in unknowns:
            digest = hashlib.sha256(one.view.tobytes()).digest()[:16]
            stored = _blob(one.embedding), _text(one.heard), one.stored
            rows.append((digest, one.frame, one.encoder, *stored))
        if rows:
            with self._db.transaction() as db:
                db.executemany("INSERT OR IGNORE INTO pool VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)
        return bool(rows) and len(self) > CAP

    def thin(self, model: Model, cap: int = 0, sensor: str | None = None) -> None:
        """Make room, by dropping what it has most of. At a hub, of what one sensor has sent."""
        self._embed_again(model, store=True)
        query = (
            "SELECT id, embedding FROM pool WHERE encoder = ?1"
            " AND (?2 IS NULL OR json_extract(heard, '$.sensor') = ?2) ORDER BY id"
        )
        stored = dict(self._db.rows(tuple[Count, bytes], query, model.networks.encoder_id, sensor))
        ids, embeddings = list(stored), self._embeddings(stored.values(), model)
        kept = thin_by_density(embeddings, (cap or CAP) * 9 // 10, model.gate)
        self.remove(np.delete(ids, kept))

    def read(self, model: Model, store: bool = True) -> Pooled:
        """As this model embeds them. Those of another encoder are embedded again, and stored so."""
        encoder, again = model.networks.encoder_id, self._embed_again(model, store)
        query = f"SELECT id, frame, heard, embedding FROM pool WHERE encoder = ? OR {_THESE}"
        query += " ORDER BY id"
        stored = self._db.rows(
            tuple[Count, Count, _StoredHeard, bytes], query, encoder, _listed(again)
        )
        embeddings = self._embeddings([again.get(row[0], row[3]) for row in stored], model)
        return Pooled.from_rows([row[:3] for row in stored], embeddings)

    def newest(self, most: int) -> list[tuple[int, int, Json, bytes]]:
        """Each one's id, frame, sighting and deflated view."""
        query = "SELECT id, frame, heard, view FROM pool ORDER BY id DESC LIMIT ?"
        return self._db.rows(tuple[Count, Count, _StoredHeard, bytes], query, most)

    def views(self, ids: Iterable[int]) -> list[bytes]:
        """Deflated and oldest first. One that has left the pool meanwhile is left out."""
        return list(self._column(bytes, "view", ids).values())

    def heard(self, ids: Iterable[int]) -> list[Json]:
        """When, where and with what each was heard, oldest first."""
        with_frame = "json_set(heard, '$.frame', frame)"
        return list(self._column(_StoredSighting, with_frame, ids).values())

    def remove(self, ids: Iterable[int]) -> None:
        with self._db.transaction() as db:
            db.execute(f"DELETE FROM pool WHERE {_THESE}", [_listed(ids)])

    def mark_examined(self, up_to: int) -> None:
        with self._db.transaction() as db:
            db.execute("UPDATE counters SET examined = max(examined, ?)", [up_to])

    def _embed_again(self, model: Model, store: bool) -> dict[int, bytes]:
        encoder, again = model.networks.encoder_id, dict[int, bytes]()
        query = "SELECT id FROM pool WHERE encoder != ?"
        stale = [one for (one,) in self._db.rows(tuple[Count], query, encoder)]
        for first in range(0, len(stale), BATCH):
            views = self._column(bytes, "view", stale[first : first + BATCH])
            batch = dict(zip(views, map(_blob, model.embed_stored(views.values())), strict=True))
            again |= batch
            if store:
                with self._db.transaction() as db:
                    query = f"UPDATE pool SET encoder = {encoder}, embedding = ?2 WHERE id = ?1"
                    db.executemany(query, batch.items())
        return again

    def _embeddings(self, blobs: Collection[bytes], model: Model) -> Embeddings:
        if any(len(one) != 4 * model.gate.dimensions for one in blobs):
            raise self._db.unusable("an embedding has the wrong length")
        embeddings = np.frombuffer(b"".join(blobs), "<f4")
        if not -LARGEST < embeddings.min(initial=0) <= embeddings.max(initial=0) < LARGEST:
            raise self._db.unusable("an embedding is out of range")
        return embeddings.reshape(-1, model.gate.dimensions)

    def _column(self, kind: Any, name: str, ids: Iterable[int]) -> dict[int, Any]:
        query = f"SELECT id, {name} FROM pool WHERE {_THESE} ORDER BY id"
        return dict(self._db.rows(tuple[Count, kind], query, _listed(ids)))


def _moment(heard: Json) -> int:
    frame = (heard.get("sample_start") or 0) // (heard.get("sample_count") or 1)
    return zlib.crc32(ascii(heard.get("source")).encode()) * ANOTHER_INPUT + frame


def _text(heard: Json) -> str:
    """What could not be read back must not get in."""
    try:
        _HEARD.validate_python(heard)
    except pydantic.ValidationError as error:
        raise MalformedRecord(f"That is no unknown: {first_fault(error)}.") from None
    return json.dumps(heard)


def _blob(embedding: Embeddings) -> bytes:
    return embedding.astype("<f4").tobytes()


def _listed(ids: Iterable[int]) -> str:
    return json.dumps([int(one) for one in ids])
