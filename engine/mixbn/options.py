"""The base of every set of options: declared once, for widgets, commands and saved files."""

from collections.abc import Iterable
from typing import Any, Self

import param

from mixbn.errors import InputError


class Options(param.Parameterized):
    """Each parameter carries its default, bounds, label and help."""

    def __init_subclass__(cls) -> None:
        # Otherwise every copy of the options copies each declaration, which is far slower.
        for value in vars(cls).values():
            if isinstance(value, param.Parameter):
                value.per_instance = False

    def __init__(self, **values: Any) -> None:
        param.Parameterized.__init__(self)
        declared = self.declared()
        for name, value in values.items():
            if name not in declared:
                raise InputError(f"There is no option '{name}'. Choose from {', '.join(declared)}.")
            try:
                setattr(self, name, value)
            except (TypeError, ValueError) as error:
                parameter = declared[name]
                message = f"{parameter.label} must be {_valid_values(parameter)}, not {value!r}."
                raise InputError(message, option=name) from error

    @classmethod
    def declared(cls) -> dict[str, Any]:
        return {name: cls.param[name] for name in cls.param if name != "name"}

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.declared()}

    def changed(self, names: Iterable[str]) -> list[str]:
        """Those of these options that differ from their defaults."""
        return [name for name in names if getattr(self, name) != self.param[name].default]

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some values changed."""
        return type(self)(**self.to_dict() | changes)


def _valid_values(parameter: Any) -> str:
    if isinstance(parameter, param.Selector):
        return "one of " + ", ".join(str(choice) for choice in parameter.objects)
    if isinstance(parameter, param.Boolean):
        return "true or false"
    if isinstance(parameter, param.Number):
        noun = "a whole number" if isinstance(parameter, param.Integer) else "a number"
        low, high = parameter.bounds or (None, None)
        lower = "at least" if parameter.inclusive_bounds[0] else "above"
        upper = "at most" if parameter.inclusive_bounds[1] else "below"
        limits = [f"{word} {at}" for word, at in ((lower, low), (upper, high)) if at is not None]
        return f"{noun} that is {' and '.join(limits)}" if limits else noun
    return "a list" if isinstance(parameter, param.List) else "text"
