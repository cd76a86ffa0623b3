"""Check what callers of the public API pass in, by the annotations."""

import functools
import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar, get_args

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from dronewatch.core.units import hertz
from dronewatch.errors import DronewatchError, converting_os_errors

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _without_unit(given: Any) -> Any:
    with suppress(DronewatchError):  # pydantic then says whose value it is
        return hertz(given) if isinstance(given, str) else given
    return given


Hertz = Annotated[float, BeforeValidator(_without_unit)]
Share = Annotated[float, Field(ge=0.5, le=0.999)]
Seed = Annotated[int, Field(ge=0, le=2**32)]
OneOrMore = BeforeValidator(
    lambda given: [given] if isinstance(given, str | float | Path) else given
)
Names = Annotated[Sequence[str] | None, OneOrMore]
AtLeastTwo = Annotated[int, Field(ge=2)]


def public(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """A bad argument, or a file that cannot be used, raises DronewatchError."""
    signature = inspect.signature(function)

    @functools.cache
    def adapter(name: str) -> TypeAdapter:
        parameter = signature.parameters[name]
        kind = parameter.annotation
        if parameter.kind is parameter.VAR_KEYWORD:
            # Unpack[SomeTypedDict]. Only inside another type does that follow the config.
            kind = get_args(kind)[0] | None
        return TypeAdapter(kind, config=ConfigDict(arbitrary_types_allowed=True, extra="forbid"))

    @functools.wraps(function)
    def checked(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        given = signature.bind(*args, **kwargs)
        for name, value in given.arguments.items():
            try:
                if name not in ("self", "cls"):
                    given.arguments[name] = adapter(name).validate_python(value)
            except ValidationError as error:
                fault = error.errors()[0]  # of a union, the first type is the usual one
                culprit = next(iter(kwargs.keys() & fault["loc"][:1]), name)
                if fault["type"] == "extra_forbidden":
                    raise DronewatchError(f"There is no keyword `{culprit}`.") from None
                shown = repr(kwargs.get(str(culprit), value))[:80]
                raise DronewatchError(f"`{culprit}` cannot be {shown}. {fault['msg']}.") from None
        with converting_os_errors():
            return function(*given.args, **given.kwargs)

    return checked


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return " ".join([*map(str, fault["loc"]), fault["msg"]])
