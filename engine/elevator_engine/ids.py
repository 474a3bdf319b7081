"""Entity ids: a kind, a serial number and a table slot, packed into one integer."""

from enum import IntEnum
from typing import Any

from pydantic_core import CoreSchema, core_schema

SLOT_BITS = 26
SLOT_MASK = (1 << SLOT_BITS) - 1
KIND_SHIFT = 60


class Kind(IntEnum):
    STOP = 1
    ELEVATOR = 2
    LINE = 3
    RIDER = 4


class EntityId(int):
    """Names one stop, elevator, line or rider, and is never given to another.

    Ids of one kind sort in order of creation.
    """

    __slots__ = ()

    @property
    def kind(self) -> Kind:
        return Kind(self >> KIND_SHIFT)

    @property
    def number(self) -> int:
        """How many entities of its kind were created before it."""
        return (self & ((1 << KIND_SHIFT) - 1)) >> SLOT_BITS

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        """Lets users' components and strategies hold ids, and get them back from a snapshot."""
        whole = core_schema.int_schema()
        plain = core_schema.plain_serializer_function_ser_schema(int, when_used="json")
        return core_schema.no_info_after_validator_function(cls, whole, serialization=plain)

    def __repr__(self) -> str:
        if 1 <= self >> KIND_SHIFT <= len(Kind):
            return f"<{self.kind.name.lower()} {self.number}>"
        return f"EntityId({int(self)})"
