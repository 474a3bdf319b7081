"""Users' own values as JSON, for snapshots."""

import json
from functools import cache
from typing import Any

from pydantic import ConfigDict, JsonValue, PydanticUserError, TypeAdapter, ValidationError

from elevator_engine.errors import InvalidConfig


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # Pydantic takes a config for a tuple of any type, but not for a bare dataclass or model.
    return TypeAdapter(tuple[kind], config=ConfigDict(ser_json_inf_nan="constants"))


def to_json(kind: Any, value: object, name: str) -> JsonValue:
    """`value` as JSON data from which `from_json` makes an equal value."""
    try:
        text = _adapter(kind).dump_json((value,), round_trip=True, by_alias=True, warnings=False)
    except (PydanticUserError, ValueError) as error:
        reason = str(error).partition(". ")[0]
        raise InvalidConfig(name, f"cannot be saved as JSON: {reason}") from None
    data: JsonValue = json.loads(text)[0]
    back = from_json(kind, data, name)
    # Without a declared type an entity id would come back as an equal, but plain, integer.
    if repr(back) != repr(value) and (kind in (Any, dict, list) or back != value):
        reason = f"{value!r:.60} would come back from JSON as {back!r:.60}; declare its type"
        raise InvalidConfig(name, reason)
    return data


def from_json(kind: Any, data: JsonValue, name: str) -> Any:
    try:
        return _adapter(kind).validate_json(json.dumps([data]))[0]
    except ValidationError as error:
        problem = error.errors()[0]
        path = ".".join([name, *map(str, problem["loc"][1:])])
        raise InvalidConfig(path, f"{problem['msg']} (got {problem['input']!r:.60})") from None
