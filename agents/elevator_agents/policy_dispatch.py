"""Plugs a learned policy into an ordinary simulation."""

import base64
import copy
from collections.abc import Callable
from dataclasses import asdict
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import JsonValue

from elevator_agents.actors import Actor, as_actor
from elevator_agents.kernels.driving import drive, is_overdue
from elevator_agents.kernels.scorer import scratch_size
from elevator_agents.policy import Policy
from elevator_engine import DispatchContext, DispatchStrategy, EntityId, InvalidConfig
from elevator_engine.config import Observe, Positive, Tick, validated
from elevator_engine.errors import UnresolvedCustomStrategy
from elevator_engine.kernels.basics import cars_of, stops_of, ticks_in
from elevator_engine.kernels.rules import is_assignable
from elevator_engine.simulation.core import Core
from elevator_engine.snapshots import strategies
from elevator_engine.state.codes import NEVER, NONE, Pause
from elevator_engine.strategies.builtin import dispatch_strategy
from elevator_engine.strategies.dispatch import Assignments
from elevator_engine.strategies.saving import register_strategy
from elevator_env.actions import checked_actions
from elevator_env.agent import Advisable
from elevator_env.kernels.rows import CONTEXT, FEATURES
from elevator_env.kernels.turns import give, is_asking
from elevator_env.layout import Layout
from elevator_env.watcher import watch


class PolicyDispatch(Advisable):
    """A policy as a `DispatchStrategy`: it sees and does exactly what it would in its environment.

    `policy` is a `Policy`, which runs compiled; an SB3 model; or a function from an observation and
    a mask to an action. For the last two, give the `env` that it was made for, or that
    environment's `view`, `max_stops`, `max_cars`, `features`, `control`, `observe`, `advice`
    and `step_seconds` where they are not the defaults.

    With a `fallback`, that strategy answers each call that has waited `max_wait_seconds`, and
    `overrides` counts the cars that it has sent.
    """

    def __init__(
        self,
        policy: Policy | Callable[..., Any] | Any,
        env: Any = None,
        *,
        fallback: str | DispatchStrategy | None = None,
        max_wait_seconds: float = 120.0,
        name: str = "policy",
        **interface: Any,
    ) -> None:
        self.policy = policy
        self._act: Actor
        self._act, self.interface = as_actor(policy, env, interface)
        self.control, self.observe = self.interface.control, self.interface.observe
        self.advice, self.poll_seconds = self.interface.advice, self.interface.step_seconds
        self.fallback = None if fallback is None else dispatch_strategy(fallback)
        self.max_wait_seconds = validated(Positive, max_wait_seconds, "max_wait_seconds")
        self.overrides = 0
        self._name = validated(str, name, "name")

    @classmethod
    def load(cls, path: str | PathLike[str], **options: Any) -> Self:
        """The policy that `train` wrote to this folder."""
        options.setdefault("name", Path(path).resolve().name)
        return cls(Policy.load(path), **options)

    @classmethod
    def pretrained(cls, observe: Observe = "full", **options: Any) -> Self:
        """The policy that ships with the package, for any building and any traffic."""
        folder = (
            resources.files("elevator_agents")
            / "pretrained"
            / validated(Observe, observe, "observe")
        )
        name = "pretrained" if observe == "full" else "pretrained-buttons"
        return cls.load(str(folder), **{"name": name} | options)

    @property
    def name(self) -> str:
        return self._name

    def resume(self, sim: Core, slot: int, until: int) -> int:
        state = sim.state
        if isinstance(self.policy, Policy):
            weights = self.policy.weights
            values = np.empty(CONTEXT + FEATURES * state.groups[slot].stops, np.float32)
            scratch = np.empty(scratch_size(weights), np.float32)
            pause = drive(state, slot, until, weights, self._patience(sim), values, scratch)
            if pause != Pause.DISPATCH or not is_asking(state, state.groups[slot]):
                return pause
        return super().resume(sim, slot, until)

    def assign(self, ctx: DispatchContext) -> Assignments:
        row = ctx.sim.state.groups[ctx.slot]
        if (row.advised, row.buttons_only) != (self.advice, self.observe == "buttons"):
            needs = f"advice={self.advice} and observe={self.observe!r}"
            raise InvalidConfig("policy", f"it needs an environment with {needs}")
        rescues = self._rescues(ctx)
        # Each car sees the choices before its own, so they are tried out on a copy.
        trial = copy.copy(ctx.sim)
        trial.state = ctx.sim.state.copy()
        group = trial.state.groups[ctx.slot]
        layout = self.interface.layout(group.stops, group.fleet.count)
        choose = self._choose_in_turn if layout.view == "decision" else self._choose_together
        return choose(trial, ctx.slot, layout, rescues)

    def _choose_in_turn(
        self, sim: Core, slot: int, layout: Layout, rescues: Assignments
    ) -> Assignments:
        state, group = sim.state, sim.state.groups[slot]
        chosen: dict[EntityId, EntityId | None] = {}
        while True:
            observation, mask, asked = watch(sim, slot, layout)
            if asked == NONE:
                return chosen
            car = EntityId(state.cars[asked].id)
            if stop := rescues.get(car):
                index = state.landings[slot][sim.stop_slot(stop)].index
            else:
                index = int(
                    checked_actions(self._act(observation, mask, layout), (), layout.choices)
                )
            chosen[car] = _stop_at(sim, slot, index)
            give(state, group, state.cars[asked], index)

    def _choose_together(
        self, sim: Core, slot: int, layout: Layout, rescues: Assignments
    ) -> Assignments:
        observation, mask, _ = watch(sim, slot, layout)
        action = self._act(observation, mask, layout)
        indices = checked_actions(action, (layout.max_cars,), layout.choices).tolist()
        cars = [EntityId(car.id) for car in cars_of(sim.state, sim.state.groups[slot])]
        return {car: _stop_at(sim, slot, n) for car, n in zip(cars, indices, strict=False)} | {
            **rescues
        }

    def _patience(self, sim: Core) -> int:
        return NEVER if self.fallback is None else ticks_in(sim.state, self.max_wait_seconds)

    def _rescues(self, ctx: DispatchContext) -> Assignments:
        """The cars that are on their way to overdue calls, and those that the fallback adds."""
        sim, fallback = ctx.sim, self.fallback
        if fallback is None:
            return {}
        state, patience = sim.state, self._patience(sim)
        group = state.groups[ctx.slot]
        late = {stop for stop in stops_of(state, group) if is_overdue(state, group, stop, patience)}
        if not late:
            return {}
        overdue = set(map(sim.stop_id, late))
        rescues = {
            EntityId(car.id): sim.stop_id(car.target)
            for car in cars_of(state, group)
            if car.target in late and is_assignable(state, car)
        }
        if type(fallback).rank is DispatchStrategy.rank:
            offers = fallback.assign(ctx)
        else:
            offers = ctx.solve(
                lambda pair: (
                    fallback.rank(pair)
                    if pair.stop in overdue and pair.car not in rescues
                    else None
                )
            )
        sent = {car: stop for car, stop in offers.items() if stop in overdue and car not in rescues}
        self.overrides += len(sent)
        return rescues | sent

    def save_state(self) -> JsonValue:
        """A `Policy` is saved whole. A function or a model has to be supplied again."""
        if not isinstance(self.policy, Policy):
            return None
        description, weights = self.policy.encode()
        fallbacks = {} if self.fallback is None else {0: self.fallback}
        return {
            "policy": description,
            "weights": base64.b64encode(weights).decode(),
            "fallback": [asdict(saved) for saved in strategies.save("dispatch", fallbacks, {})],
            "max_wait_seconds": self.max_wait_seconds,
            "overrides": self.overrides,
            "name": self.name,
        }

    @classmethod
    def from_state(cls, data: Any) -> Self:
        if data is None:
            raise UnresolvedCustomStrategy(
                "a snapshot cannot hold a function or a model;"
                ' pass restore(strategies={"policy": PolicyDispatch(...)})'
            )
        policy = Policy.decode(data["policy"], base64.b64decode(data["weights"]))
        options = {name: data[name] for name in ("max_wait_seconds", "name")}
        for saved in validated(list[strategies.SavedStrategy], data["fallback"], "fallback"):
            options["fallback"] = strategies.revive(saved, {})
        strategy = cls(policy, **options)
        strategy.overrides = validated(Tick, data["overrides"], "overrides")
        return strategy

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copies share a trained model, which playing does not change."""
        twin = copy.copy(self)
        twin.fallback = copy.deepcopy(self.fallback, memo)
        return twin


def _stop_at(sim: Core, slot: int, index: int) -> EntityId | None:
    stops = stops_of(sim.state, sim.state.groups[slot])
    return sim.stop_id(stops[index]) if index < len(stops) else None


register_strategy("policy", PolicyDispatch)
