"""The strategies in a snapshot. A file names them, and never causes an import."""

import copy
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from elevator_engine.errors import InvalidConfig, SnapshotFormat, UnresolvedCustomStrategy
from elevator_engine.strategies.builtin import DISPATCH_STRATEGIES
from elevator_engine.strategies.dispatch import DispatchStrategy
from elevator_engine.strategies.reposition import REPOSITION_STRATEGIES, RepositionStrategy
from elevator_engine.strategies.saving import REGISTERED, Strategy

Role = Literal["dispatch", "reposition"]
Supplied = Mapping[Any, Strategy | type[Strategy] | str]
"""By saved name or by group id."""
_BASES = {"dispatch": DispatchStrategy, "reposition": RepositionStrategy}


@dataclass(frozen=True)
class SavedStrategy:
    role: Role
    groups: list[int]
    """All that share the one object."""
    name: str
    class_name: str
    state: Any = None
    problem: str | None = None
    """Why an unregistered strategy's state could not be saved."""


def _known(role: Role) -> dict[str, Any]:
    built_in = DISPATCH_STRATEGIES if role == "dispatch" else REPOSITION_STRATEGIES
    return {**built_in, **{n: c for n, c in REGISTERED.items() if issubclass(c, _BASES[role])}}


def save(role: Role, held: Mapping[int, Strategy], ids: Mapping[int, str]) -> list[SavedStrategy]:
    """`ids` are the names that groups were given for their strategies."""
    users: dict[int, list[int]] = {}
    for group in sorted(held):
        users.setdefault(id(held[group]), []).append(group)
    names = {cls: name for name, cls in _known(role).items()}
    saved = []
    for groups in users.values():
        strategy = held[groups[0]]
        cls, state, problem = type(strategy), None, None
        try:
            state = json.loads(json.dumps(strategy.save_state()))
        except (ValueError, TypeError, NameError) as error:
            problem = str(error)
            if cls in names:
                reason = f"cannot save a {cls.__name__} ({problem})"
                raise InvalidConfig("save_state", reason) from error
        name = names.get(cls) or ids.get(groups[0]) or cls.__name__
        if cls not in names and name in names.values():
            # Someone else's name would bring someone else's strategy back.
            name = f"{cls.__module__}.{cls.__qualname__}"
        saved.append(SavedStrategy(role, groups, name, cls.__name__, state, problem))
    return saved


def revive(saved: SavedStrategy, supplied: Supplied) -> Any:
    source = supplied.get(saved.name, _known(saved.role).get(saved.name))
    which = f"the {saved.role} strategy {saved.name!r} of group {saved.groups[0]}"
    if source is None:
        advice = "call register_strategy(name, cls), or pass restore(strategies={name: cls})"
        raise UnresolvedCustomStrategy(f"{which} is not registered; {advice}")
    cls = source if isinstance(source, type) else type(source)
    if not issubclass(cls, _BASES[saved.role]):
        raise InvalidConfig("strategies", f"{source!r} cannot stand for {which}")
    if cls is not source and (saved.state is None or cls.__name__ != saved.class_name):
        return source
    if saved.problem is not None:
        reason = f"{which} could not be saved ({saved.problem}); pass an object in its place"
        raise UnresolvedCustomStrategy(reason)
    try:
        return cls.from_state(copy.deepcopy(saved.state))
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise SnapshotFormat(f"{which} cannot read its saved state: {error}") from error
