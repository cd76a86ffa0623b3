"""The exceptions that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class DronewatchError(Exception):
    """Something a user can mend. The message names the cause and the remedy."""


class StorageError(DronewatchError):
    """A database cannot be used, whatever was asked of it."""


@contextmanager
def converting_os_errors() -> Iterator[None]:
    """A full disk or a missing permission is the user's to mend too. Also a decorator."""
    try:
        yield
    except OSError as error:
        raise DronewatchError(str(error)) from error
