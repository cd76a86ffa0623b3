"""The one exception that users are meant to see."""


class DronewatchError(Exception):
    """Something a user can mend. The message names the cause and the remedy."""
