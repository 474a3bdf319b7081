"""The RON configs of the Rust library elevator-core."""

import re
from collections.abc import Collection
from dataclasses import fields
from functools import cache
from typing import Any

import numpy as np
from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from elevator_engine.config import (
    ElevatorConfig,
    GroupConfig,
    LineConfig,
    Positive,
    SimConfig,
    StopConfig,
    validated,
)
from elevator_env.scenarios import schema
from elevator_env.scenarios.errors import ScenarioError, located, unknown
from elevator_env.scenarios.scenario import Scenario
from elevator_env.scenarios.traffic import Period, PoissonTraffic

_GRAMMAR = r"""
?start: value
?value: NUMBER                                    -> number
      | STRING                                    -> string
      | RAW_STRING                                -> raw_string
      | NAME                                      -> constant
      | "[" _items{value}? "]"                    -> items
      | _name? "(" _items{field} ")"              -> struct
      | _name? "(" _items{value}? ")"             -> wrapped
field: NAME ":" value
_name: NAME
_items{item}: item ("," item)* ","?

NAME: /[A-Za-z_]\w*/
NUMBER: /[+-]?(0x[\da-fA-F]{1,16}|(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)([eE][+-]?\d+)?)/
STRING: /"(\\.|[^"\\])*"/
RAW_STRING.2: /r"[^"]*"|r#"[\s\S]*?"#/
%ignore /\s+|\/\/[^\n]*|\/\*[\s\S]*?\*\/|#!\[[^\]]*\]/
"""
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0"}
_LAYOUT_ONLY = ("orientation", "position", "min_position", "max_position", "max_cars")
_PARKING = {"PredictiveParking": "predictive", "AdaptiveParking": "adaptive"}


def _unescape(match: re.Match[str]) -> str:
    code = match[1] or match[2]
    return chr(int(code, 16)) if code else _ESCAPES.get(match[3], match[3])


def _unnamed(children: tuple[Any, ...]) -> list[Any]:
    return [child for child in children if not isinstance(child, Token)]


@v_args(inline=True)
class _Values(Transformer[Token, Any]):
    """Structs become dicts, and wrappers such as `Some(…)` and `StopId(…)` their content."""

    def number(self, token: Token) -> float:
        text = token.replace("_", "")
        if "x" in text:
            return int(text, 16)
        return int(text) if text.lstrip("+-").isdigit() else float(text)

    def string(self, token: Token) -> str:
        return re.sub(r"\\(?:u\{([\da-fA-F]{1,5})\}|x([\da-fA-F]{2})|(.))", _unescape, token[1:-1])

    def raw_string(self, token: Token) -> str:
        return token[1:].strip("#")[1:-1]

    def constant(self, name: Token) -> Any:
        return {"None": None, "true": True, "false": False}.get(name, str(name))

    def items(self, *values: Any) -> list[Any]:
        return list(values)

    def field(self, name: Token, value: Any) -> tuple[Token, Any]:
        return name, value

    def struct(self, *children: Any) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, value in _unnamed(children):
            if name in values:
                raise ScenarioError(f"line {name.line}: {name} is given twice")
            values[str(name)] = value
        return values

    def wrapped(self, *children: Any) -> Any:
        values = _unnamed(children)
        return values[0] if len(values) == 1 else values


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Values())


def _struct(value: Any, keys: Collection[str], ignored: Collection[str] = ()) -> dict[str, Any]:
    """The fields that are not `None`."""
    if not isinstance(value, dict):
        raise ScenarioError("expected a struct with named fields")
    given = {key: item for key, item in value.items() if item is not None and key not in ignored}
    for key in given:
        if key.startswith("bypass_load"):
            raise ScenarioError(f"{key} is not supported; remove it")
        if key not in keys:
            raise unknown("field", key, keys)
    return given


def _structs(
    parent: dict[str, Any], key: str, kind: Any, ignored: Collection[str] = ()
) -> list[dict[str, Any]]:
    """The list under `key`, whose items have the fields of the config class `kind`."""
    values = parent.get(key, [])
    if not isinstance(values, list):
        raise ScenarioError(f"{key}: expected a list")
    structs = []
    for number, value in enumerate(values):
        with located(f"{key}[{number}]"):
            structs.append(_struct(value, [field.name for field in fields(kind)], ignored))
    return structs


def _config(top: dict[str, Any]) -> SimConfig:
    with located("simulation"):
        simulation = _struct(top.get("simulation", {}), ["ticks_per_second"])
    with located("building"):
        building = _struct(top.get("building"), ["name", "stops", "lines", "groups"])
        stops = _structs(building, "stops", StopConfig)
        if not 2 <= len(stops) <= schema.MAX_FLOORS:
            raise ScenarioError(f"a building has from 2 to {schema.MAX_FLOORS} stops")
        lines = _structs(building, "lines", LineConfig, [*_LAYOUT_ONLY, "kind"])
        for number, line in enumerate(lines):
            with located(f"lines[{number}]"):
                kind = building["lines"][number].get("kind")
                if isinstance(kind, dict) and "circumference" in kind:
                    raise ScenarioError("loop lines are not supported")
                line["elevators"] = _structs(line, "elevators", ElevatorConfig)
        groups = _structs(building, "groups", GroupConfig, ["hall_call_mode"])
        for number, group in enumerate(groups):
            for key, names in ("dispatch", schema.Strategy), ("reposition", schema.Reposition):
                if key in group:
                    name = _PARKING.get(str(group[key]), group[key])
                    group[key] = validated(names, name, f"groups[{number}].{key}")
    elevators = _structs(top, "elevators", ElevatorConfig)
    values = building | simulation | {"lines": lines, "groups": groups, "elevators": elevators}
    config: Any = validated(SimConfig, values | {"stops": stops})
    return SimConfig.checked(config)


def _traffic(top: dict[str, Any], config: SimConfig) -> PoissonTraffic:
    with located("passenger_spawning"):
        given = _struct(top.get("passenger_spawning", {}), ["mean_interval_ticks", "weight_range"])
        interval = validated(Positive, given.get("mean_interval_ticks", 120), "mean_interval_ticks")
        weight = given.get("weight_range", [50.0, 100.0])
        weight = validated(schema.Bounds[Positive], weight, "weight_range")
    stops = np.array([stop.id for stop in config.stops])
    period = Period(1 - np.eye(len(stops)), (3600 * config.ticks_per_second / interval,))
    return PoissonTraffic(stops, (period,), (weight[0], weight[-1]))


def scenario_from_ron(text: str, name: str) -> Scenario:
    """An hour of uniform traffic at the config's rate."""
    try:
        parsed = _parser().parse(text)
    except UnexpectedInput as error:
        raise ScenarioError(f"line {error.line}, column {error.column}: not valid RON") from None
    keys = ["schema_version", "building", "elevators", "simulation", "passenger_spawning"]
    top = _struct(parsed, keys)
    if top.get("schema_version", 1) not in (0, 1):
        raise ScenarioError("schema_version: this release reads version 1")
    config = _config(top)
    return Scenario(name, config, _traffic(top, config))
