"""Whatever can drive a building's cars through an episode, however a user names it."""

import copy
import hashlib
import inspect
import pkgutil
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from elevator_agents.episodes import run_episode
from elevator_agents.policy import Policy
from elevator_agents.policy_dispatch import PolicyDispatch
from elevator_engine import DispatchStrategy, InvalidConfig, Simulation
from elevator_engine.config import Observe
from elevator_engine.strategies.builtin import DISPATCH_STRATEGIES, look_up
from elevator_env import Scenario
from elevator_env.scenarios.errors import unknown

Factory = Callable[[], DispatchStrategy]
StrategyLike: TypeAlias = str | PathLike[str] | DispatchStrategy | Factory
Seed: TypeAlias = int | np.random.Generator
Prepare = Callable[[Simulation], object]

PRETRAINED: dict[str, Observe] = {"pretrained": "full", "pretrained_buttons": "buttons"}
SLOW = {"lookahead"}
"""Built-in strategies that take seconds for an episode, and so run only when named."""


class Controller(ABC):
    name: str
    observe: Observe
    is_compiled = False
    """Whether its episodes run without Python, and so gain from threads."""
    is_builtin = False
    """Whether it is one of the engine's rules."""

    @abstractmethod
    def play(self, scenario: Scenario, seed: Seed, prepare: Prepare | None = None) -> Simulation:
        """The simulation after one episode. `prepare(sim)` may first add hooks or log events."""


class StrategyController(Controller):
    """Gives every episode and group a strategy of its own, so that no memory carries over.

    One strategy drives the agent's group and each group whose scenario names no strategy. A
    mapping from groups' names or ids to strategies drives just those groups.
    """

    def __init__(
        self, strategy: StrategyLike | Mapping[str | int, StrategyLike], name: str | None = None
    ) -> None:
        given: Mapping[Any, StrategyLike] = (
            strategy if isinstance(strategy, Mapping) else {None: strategy}
        )
        if not given:
            raise InvalidConfig("controller", "names no group")
        self._factories = {group: _factory(one) for group, one in given.items()}
        samples = [_made(factory) for factory in self._factories.values()]
        names = [
            _label(one, sample) if group is None else f"{group}={_label(one, sample)}"
            for (group, one), sample in zip(given.items(), samples, strict=True)
        ]
        self.name = name or ",".join(names)
        self.observe = "buttons" if all(s.observe == "buttons" for s in samples) else "full"
        self.is_compiled = all(map(_is_compiled, samples))
        self.is_builtin = all(name in DISPATCH_STRATEGIES for name in names)
        self.needs = {sample.control for sample in samples} - {None}
        """The control rules that it cannot do without."""

    def fingerprint(self) -> str:
        """A hash of each policy's weights, and of the file that defines any other strategy."""
        digest = hashlib.sha256()
        for factory in self._factories.values():
            strategy = _made(factory)
            if isinstance(strategy, PolicyDispatch) and isinstance(strategy.policy, Policy):
                digest.update(repr(strategy.policy.encode()).encode())
            for source in factory, type(strategy):
                file = getattr(inspect.getmodule(source), "__file__", None)
                digest.update(Path(file).read_bytes() if file else b"")
        return digest.hexdigest()

    def _by_group(self, scenario: Scenario) -> dict[int, Factory]:
        groups = scenario.config.all_groups
        if None in self._factories:
            driven = [g.id for g in groups if g.id == scenario.agent_group or not g.dispatch]
            return dict.fromkeys(driven, self._factories[None])
        ids = {str(g.id): g.id for g in groups} | {g.name: g.id for g in groups if g.name}
        for group in self._factories:
            if str(group) not in ids:
                raise unknown("group", group, [g.name or str(g.id) for g in groups])
        return {ids[str(group)]: factory for group, factory in self._factories.items()}

    def simulation(self, scenario: Scenario, seed: Seed, log_events: bool = False) -> Simulation:
        """One episode, ready to run."""
        strategies = {group: _made(make) for group, make in self._by_group(scenario).items()}
        usual = next(g.dispatch for g in scenario.config.all_groups if g.id == scenario.agent_group)
        own = strategies.pop(scenario.agent_group, usual or "etd")
        sim = scenario.simulation(own, seed=seed, log_events=log_events)
        for group, strategy in strategies.items():
            sim.set_dispatch(group, strategy)
        return sim

    def play(self, scenario: Scenario, seed: Seed, prepare: Prepare | None = None) -> Simulation:
        sim = self.simulation(scenario, seed)
        if prepare:
            prepare(sim)
        return run_episode(sim, scenario)


def strategy_controller(given: Any, name: str | None = None) -> StrategyController:
    """Takes what `StrategyController` does, and text such as "low=etd,high=look" for a mapping."""
    if isinstance(given, str) and "=" in given and not Path(given).exists():
        pairs = (part.partition("=") for part in given.split(","))
        given = {group.strip(): strategy.strip() for group, _, strategy in pairs}
    return StrategyController(given, name)


def as_controller(given: Any, name: str | None = None) -> Controller:
    """A controller for a strategy, or for an agent that acts in the environment."""
    if isinstance(given, Controller):
        renamed = copy.copy(given)
        renamed.name = name or given.name
        return renamed
    if not isinstance(given, DispatchStrategy | type) and (
        hasattr(given, "predict") or (callable(given) and not accepts(given))
    ):
        from elevator_agents.env_agent import EnvAgent

        return EnvAgent(given, name=name)
    return strategy_controller(given, name)


def default_controllers(scenarios: list[Scenario]) -> list[Controller]:
    """The quick built-in strategies and the pretrained policy, if they suit the control rules."""
    names = [name for name in DISPATCH_STRATEGIES if name not in SLOW]
    if (resources.files("elevator_agents") / "pretrained" / "full").is_dir():
        names.append("pretrained")
    controllers = map(StrategyController, names)
    rules = {scenario.control for scenario in scenarios}
    return [one for one in controllers if not one.needs or rules <= one.needs]


def accepts(function: Callable[..., Any], *args: Any, **keywords: Any) -> bool:
    """Whether the function can be called with these arguments."""
    try:
        inspect.signature(function).bind(*args, **keywords)
    except TypeError:
        return False
    return True


def is_known_name(text: str) -> bool:
    """Whether it names a built-in strategy or a pretrained policy."""
    return _key(text) in DISPATCH_STRATEGIES or _key(text) in PRETRAINED


def _is_compiled(strategy: DispatchStrategy) -> bool:
    if isinstance(strategy, PolicyDispatch):
        return isinstance(strategy.policy, Policy) and strategy.fallback is None
    return bool(getattr(strategy, "is_compiled", False))


def _key(text: str) -> str:
    return text.lower().replace("-", "_")


def _label(given: StrategyLike, sample: DispatchStrategy) -> str:
    if isinstance(given, str) and is_known_name(given):
        return _key(given)
    if isinstance(given, str) and _IMPORT.fullmatch(given):
        return given.rpartition(":")[2]
    return Path(given).resolve().name if isinstance(given, str | PathLike) else sample.name


def _made(factory: Factory) -> DispatchStrategy:
    strategy = factory()
    if not isinstance(strategy, DispatchStrategy):
        name = getattr(factory, "__name__", factory)
        raise InvalidConfig("controller", f"{name} gives {strategy!r:.60}, not a DispatchStrategy")
    return strategy


_IMPORT = re.compile(r"(.+\.py|[\w.]+):[^\W\d][\w.]*")


def _factory(given: object) -> Factory:
    if isinstance(given, str | PathLike):
        given = _find(given)
    if isinstance(given, DispatchStrategy):
        return lambda: copy.deepcopy(given)
    if callable(given) and accepts(given):
        return given
    reason = "expected a strategy, or a class or function that makes one without arguments"
    raise InvalidConfig("controller", f"{reason} (got {given!r:.60})")


def _find(text: str | PathLike[str]) -> object:
    if isinstance(text, str) and _key(text) in DISPATCH_STRATEGIES:
        return DISPATCH_STRATEGIES[_key(text)]
    if isinstance(text, str) and _IMPORT.fullmatch(text):
        return _imported(text)
    if isinstance(text, str) and _key(text) in PRETRAINED:
        return PolicyDispatch.pretrained(PRETRAINED[_key(text)])
    if isinstance(text, str) and re.fullmatch(r"[\w-]*", text) and not Path(text).exists():
        known = DISPATCH_STRATEGIES | dict.fromkeys(PRETRAINED, PolicyDispatch.pretrained)
        return look_up("controller", text, DispatchStrategy, known)
    if Path(text).suffix == ".py":
        raise InvalidConfig("controller", f"name the class too, as in {text}:MyStrategy")
    return PolicyDispatch.load(Path(text))


def _imported(text: str) -> object:
    """What `module:Class` or `folder/file.py:Class` names. The working folder is searched too."""
    module, _, attribute = text.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        file = Path(module).resolve()
        if not file.is_file():
            raise InvalidConfig("controller", f"no such file: {module}")
        folder, module = file.parent, file.stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    found = pkgutil.resolve_name(f"{module}:")
    if text.rpartition(":")[0].endswith(".py") and Path(found.__file__ or "").resolve() != file:
        raise InvalidConfig("controller", f"another module is called {module!r}; rename {file}")
    for name in attribute.split("."):
        if not hasattr(found, name):
            raise unknown(f"name in {module}:", name, [n for n in vars(found) if n[0] != "_"])
        found = getattr(found, name)
    return found
