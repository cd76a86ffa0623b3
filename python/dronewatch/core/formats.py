"""Bring stored data of an earlier format up to date."""

from collections.abc import Mapping
from typing import TypeVar

from dronewatch.errors import DronewatchError

Step = TypeVar("Step")


def pending_migrations(
    what: str, found: int, current: int, migrations: Mapping[int, Step], remedy: str
) -> list[Step]:
    """The steps from format `found` to `current`. Each is listed under the format that it reads."""
    if found > current:
        raise DronewatchError(
            f"{what} has format {found}, and this release reads up to {current}. Upgrade"
            " gr-dronewatch."
        )
    if found < min(migrations, default=current):
        raise DronewatchError(f"{what} has format {found}, from before the first release. {remedy}")
    return [migrations[version] for version in range(found, current)]
