"""How a strategy gets into a snapshot and out again."""

from dataclasses import fields, is_dataclass
from inspect import isroutine
from typing import Any, ClassVar, Self, get_origin, get_type_hints

from pydantic import JsonValue

from elevator_engine.config import validated
from elevator_engine.errors import InvalidConfig
from elevator_engine.json_values import from_json, to_json


class Strategy:
    """What dispatch and reposition strategies share: a name, and state that can be saved.

    By default the state is the object's attributes. Each must be plain JSON data, or have its type
    declared in the class, as a dataclass's fields do. Otherwise override both methods.
    """

    @property
    def name(self) -> str:
        return type(self).__name__

    def save_state(self) -> JsonValue:
        """Its tuning and its memory."""
        hints = get_type_hints(type(self))
        names: list[str] = [field.name for field in fields(self)] if is_dataclass(self) else []
        return {
            name: to_json(hints.get(name, Any), getattr(self, name), f"{self.name}.{name}")
            for name in dict.fromkeys([*names, *vars(self)])
        }

    @classmethod
    def from_state(cls, data: Any) -> Self:
        """A strategy that carries on from what `save_state` returned."""
        hints = get_type_hints(cls)
        values = {}
        for name, value in validated(dict[str, Any], data, "state").items():
            hint = hints.get(name, Any)
            if ClassVar in (hint, get_origin(hint)) or isroutine(getattr(cls, name, None)):
                raise InvalidConfig(name, "belongs to the class")
            values[name] = from_json(hint, value, name)
        if is_dataclass(cls):
            arguments = values.keys() & {field.name for field in fields(cls) if field.init}
            strategy = cls(**{name: values[name] for name in arguments})
        else:
            strategy = object.__new__(cls)
        for name, value in values.items():
            object.__setattr__(strategy, name, value)
        return strategy


REGISTERED: dict[str, type[Strategy]] = {}


def register_strategy(name: str, cls: type[Strategy]) -> None:
    """Let snapshots save and restore a dispatch or reposition strategy under this name."""
    from elevator_engine.strategies.builtin import DISPATCH_STRATEGIES
    from elevator_engine.strategies.reposition import REPOSITION_STRATEGIES

    if not (isinstance(cls, type) and issubclass(cls, Strategy)):
        raise InvalidConfig("cls", f"expected a strategy class (got {cls!r})")
    built_in: dict[str, Any] = {**DISPATCH_STRATEGIES, **REPOSITION_STRATEGIES}
    taken = (built_in | REGISTERED).get(validated(str, name, "name"), cls)
    # A notebook that runs a cell again defines the same class anew.
    if (taken.__module__, taken.__qualname__) != (cls.__module__, cls.__qualname__):
        raise InvalidConfig("name", f"{name!r} is already registered for {taken.__qualname__}")
    REGISTERED[name] = cls
