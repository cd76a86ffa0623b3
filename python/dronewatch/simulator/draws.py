"""Values in a link file that differ from one transmitter to the next."""

from typing import Any

from numpy.random import Generator


def has_draws(written: Any) -> bool:
    if isinstance(written, dict):
        return "between" in written or "one_of" in written or has_draws(list(written.values()))
    return isinstance(written, list | tuple) and any(map(has_draws, written))


def draw(written: Any, rng: Generator | None) -> Any:
    """A copy with a value for each `between` and `one_of`: with no generator, the typical one.

    What YAML shares through an anchor is drawn once, so both ends of a link can agree on it.
    """
    drawn: dict[int, Any] = {}

    def visit(node: Any) -> Any:
        if isinstance(node, list | tuple):
            return [visit(item) for item in node]
        if not isinstance(node, dict):
            return node
        if id(node) not in drawn:
            match node:
                case {"one_of": [_, *_] as choices} if len(node) == 1:
                    drawn[id(node)] = visit(choices[rng.integers(len(choices)) if rng else 0])
                case {"between": [least, most]} if len(node) == 1:
                    drawn[id(node)] = _between(least, most, rng.random() if rng else 0.5)
                case _:
                    drawn[id(node)] = {key: visit(value) for key, value in node.items()}
        return drawn[id(node)]

    return visit(written)


def _between(least: Any, most: Any, position: float) -> float:
    """On a log scale if both are positive, and whole if both are."""
    try:
        low, high = float(least), float(most)  # YAML reads 1e6 as text
    except TypeError:
        raise ValueError("between takes two numbers") from None
    value = low * (high / low) ** position if min(low, high) > 0 else low + (high - low) * position
    return round(value) if isinstance(least, int) and isinstance(most, int) else value
