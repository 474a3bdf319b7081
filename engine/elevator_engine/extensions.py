"""Users' own components, attached to entities."""

import copy
from dataclasses import dataclass, field
from typing import Any, get_origin

from pydantic import JsonValue

from elevator_engine.config import validated
from elevator_engine.errors import InvalidConfig
from elevator_engine.ids import EntityId
from elevator_engine.json_values import from_json, to_json

Saved = dict[str, dict[EntityId, JsonValue]]


@dataclass
class Extensions:
    """Components by registered name, then by entity."""

    kinds: dict[str, Any] = field(default_factory=dict)
    values: dict[str, dict[EntityId, Any]] = field(default_factory=dict)
    unread: Saved = field(default_factory=dict)
    """What a snapshot held, until its type is registered."""

    def register(self, kind: Any, name: str) -> None:
        if not (isinstance(kind, type) or get_origin(kind)):
            raise InvalidConfig("kind", f"expected a type (got {kind!r})")
        if self.kinds.setdefault(validated(str, name, "name"), kind) != kind:
            raise InvalidConfig("name", f"{name!r} is already registered for {self.kinds[name]}")
        self.values.setdefault(name, {})

    def names_of(self, kind: Any) -> list[str]:
        return [name for name, registered in self.kinds.items() if registered == kind]

    def table(self, key: Any) -> dict[EntityId, Any]:
        """The components with this name, or of this type."""
        names = [key] if isinstance(key, str) else self.names_of(key)
        if len(names) > 1:
            raise InvalidConfig("extension", f"{key} has several names; give one of {names}")
        if not names or names[0] not in self.kinds:
            raise InvalidConfig("extension", f"{key!r} is not registered; see register_ext()")
        if self.unread:
            self.load(names)
        return self.values[names[0]]

    def load(self, names: list[str]) -> None:
        """Turn the saved data under these registered names into components."""
        loaded = {
            name: {e: from_json(self.kinds[name], v, name) for e, v in self.unread[name].items()}
            for name in names
            if name in self.unread
        }
        for name, table in loaded.items():
            self.values[name] = table
            del self.unread[name]

    def forget(self, entity: EntityId) -> None:
        for table in (*self.values.values(), *self.unread.values()):
            table.pop(entity, None)

    def saved(self) -> Saved:
        written = {
            name: {e: to_json(self.kinds[name], v, name) for e, v in table.items()}
            for name, table in self.values.items()
        }
        tables = sorted((written | self.unread).items())
        return {name: dict(sorted(table.items())) for name, table in tables if table}

    def copy(self, memo: dict[int, Any]) -> "Extensions":
        return copy.deepcopy(self, memo) if self.kinds or self.unread else Extensions()
