"""A batch of episodes, stepped together. Every environment is a thin interface to this."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import astuple, fields
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from elevator_engine import DispatchContext, DispatchStrategy, InvalidConfig, Simulation
from elevator_engine.config import validated
from elevator_engine.simulation.core import Limits
from elevator_engine.state.codes import NONE, Pause
from elevator_engine.strategies.builtin import dispatch_strategy
from elevator_engine.strategies.dispatch import Assignments
from elevator_env.agent import Agent, as_action
from elevator_env.kernels.stepping import REPORT, Episode, Rules, Status, step_worlds
from elevator_env.kernels.turns import is_asking
from elevator_env.layout import Layout, View
from elevator_env.options import MAX_OBSERVATION, Options, RewardWeights
from elevator_env.results import episode_metrics
from elevator_env.scenarios import Scenario, ScenarioLike, load_scenario, load_scenarios
from elevator_env.threads import run_together
from elevator_env.watcher import watch

REPORT_ROWS = REPORT.split()
PEOPLE_PER_CAR = 3.0
"""The reward is -1 when this many people for each of the agent's cars are waiting or riding."""
_TEMPLATES_KEPT = 4096

Outputs = tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.float64]]
"""Observations, masks and the report."""


class Worlds:
    def __init__(self, view: View, count: int, scenario: ScenarioLike, **options: Any) -> None:
        self.options = _checked(view, options)
        self.source = load_scenarios(scenario)
        self.layout = self._layout(view)
        self.episodes = np.zeros(count, Episode)
        self.actions = np.zeros((count, self.layout.action_width), np.int64)
        self.memos = self.layout.memos(count)
        reward: Any = validated(RewardWeights, self.options.reward, "reward")
        self.rules = np.array(
            [(self.layout.as_shape(), self.options.ticks_per_step, *astuple(reward))], Rules
        )
        self._templates: OrderedDict[Scenario, tuple[Scenario, Simulation]] = OrderedDict()
        self._plans: dict[int, tuple[object, Assignments]] = {}
        first, template = self._template(self.source.draw(np.random.default_rng(0)))
        self.scenarios = [first] * count
        self.sims = [template.clone() for _ in range(count)]
        self._anchor()

    def _layout(self, view: View) -> Layout:
        options, source = self.options, self.source
        stops, cars = options.max_stops or source.max_stops, options.max_cars or source.max_cars
        features = view == "decision" if options.features is None else options.features
        layout = Layout(view, stops, cars, features)
        _require_fit(layout, "the scenario", source.max_stops, source.max_cars)
        if layout.size > MAX_OBSERVATION:
            reason = f"an observation may hold {MAX_OBSERVATION:,} numbers, not {layout.size:,}"
            raise InvalidConfig("max_stops", reason)
        return layout

    def _template(self, drawn: Scenario) -> tuple[Scenario, Simulation]:
        """The scenario under the options, and its empty building, which episodes copy."""
        if drawn not in self._templates:
            options, layout = self.options, self.layout
            _require_fit(layout, drawn.name, drawn.agent_stops, drawn.agent_cars)
            changes = {"control": options.control, "seconds": options.seconds}
            changes = {name: value for name, value in changes.items() if value is not None}
            scenario = drawn.replace(**changes) if changes else drawn
            poll = options.ticks_per_step / scenario.ticks_per_second
            agent = Agent(
                options.observe, poll if layout.view == "dispatch" else None, options.advice
            )
            self._templates[drawn] = scenario, scenario.empty_simulation(agent, log_events=False)
            if len(self._templates) > _TEMPLATES_KEPT:
                self._templates.popitem(last=False)
        return self._templates[drawn]

    def chosen(self, scenario: Any) -> Scenario | None:
        """A scenario that `reset` was asked for, once it is known to fit."""
        if scenario is None:
            return None
        loaded = load_scenario(scenario)
        self._template(loaded)
        return loaded

    def _anchor(self) -> None:
        addresses = self.episodes["address"]
        for world, sim in enumerate(self.sims):
            sim.state.anchor(addresses[world : world + 1])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_templates": OrderedDict()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        # Kernels write to these, and a pickle's arrays may be read-only.
        self.episodes, self.actions = self.episodes.copy(), self.actions.copy()
        self.memos = self.memos.copy()
        self._anchor()

    def reset(self, world: int, rng: np.random.Generator, scenario: Scenario | None = None) -> None:
        """Begin an episode. The next `step` runs to its first question, and ignores its action."""
        scenario, template = self._template(scenario or self.source.draw(rng))
        fresh = template.clone()
        fresh.schedule_riders(**vars(scenario.arrivals(rng)))
        sim = self.sims[world]
        sim.restart_as(fresh)
        sim.limits = Limits(scenario.agent_group, self.layout.max_stops, self.layout.max_cars)
        sim.past_journeys = []
        self.scenarios[world] = scenario
        self._plans.pop(world, None)
        episode = Episode()
        episode.traffic_ticks, episode.cap_ticks = scenario.traffic_ticks, scenario.cap_ticks
        episode.reward_scale = 1.0 / (PEOPLE_PER_CAR * scenario.agent_cars)
        episode.group, episode.car = sim.group_slot(scenario.agent_group), NONE
        episode.status, episode.revision = Status.FRESH, NONE
        self.episodes[world] = np.frombuffer(episode, self.episodes.dtype)[0]  # type: ignore[call-overload]
        sim.state.anchor(self.episodes["address"][world : world + 1])

    def outputs(self) -> Outputs:
        """Arrays for one step's results."""
        count, layout = len(self.sims), self.layout
        return (
            np.empty((count, layout.size), np.float32),
            np.empty((count, layout.action_width * layout.choices), np.bool_),
            np.empty((len(REPORT_ROWS), count)),
        )

    def step(self, outputs: Outputs, threads: int = 1) -> Sequence[int]:
        """Step every world by its row of `actions`; returns those whose episodes have ended."""
        count = len(self.sims)
        if threads == 1:
            unusual = step_worlds.compiled(
                self.episodes, self.rules, self.actions, *outputs, self.memos, 0, count
            )
        else:
            spans = pairwise(count * share // threads for share in range(threads + 1))
            unusual = sum(run_together(lambda span: self._run(outputs, *span), spans))
        if not unusual:
            return ()
        worlds = np.flatnonzero(self.episodes["status"] >= Status.TERMINATED.value).tolist()
        return [world for world in worlds if self._complete(world, outputs)]

    def step_one(self, world: int, outputs: Outputs) -> None:
        if self._run(outputs, world, world + 1):
            self._complete(world, outputs)

    def look(self, world: int, outputs: Outputs) -> None:
        """Observe a world without stepping it."""
        slot = int(self.episodes["group"][world])
        self.sims[world].make_room()  # a car that has lost its choice sets off, with events
        outputs[0][world], outputs[1][world], _ = watch(self.sims[world], slot, self.layout)
        outputs[2][:, world] = 0.0

    def _run(self, outputs: Outputs, first: int, end: int) -> int:
        return step_worlds.compiled(
            self.episodes, self.rules, self.actions, *outputs, self.memos, first, end
        )

    def _complete(self, world: int, outputs: Outputs) -> bool:
        """Serve a world's pauses until its step is done; returns whether its episode has ended."""
        sim, episode = self.sims[world], self.episodes[world]
        while episode["status"] == Status.PAUSED.value:
            if episode["pause"] == Pause.UPKEEP.value:
                sim.upkeep()
            else:
                sim.serve(int(episode["pause"]), int(episode["until"]))
            self._run(outputs, world, world + 1)
        return bool(episode["status"] >= Status.TERMINATED.value)

    def terminated(self, world: int) -> bool:
        return bool(self.episodes["status"][world] == Status.TERMINATED.value)

    def metrics(self, world: int) -> dict[str, float]:
        return episode_metrics(self.sims[world], self.scenarios[world].cap_ticks)

    def action_of(self, world: int, strategy: str | DispatchStrategy) -> Any:
        """What the strategy would do here. Like a simulation, this asks it once per question."""
        sim, episode, strategy = self.sims[world], self.episodes[world], dispatch_strategy(strategy)
        slot, deciding = int(episode["group"]), int(episode["car"])
        group, plan = sim.state.groups[slot], {}
        if is_asking(sim.state, group) and (group.questioned or strategy.poll_seconds):
            question = (sim.current_tick, sim.edits, strategy)
            if self._plans.get(world, (None,))[0] != question:
                self._plans[world] = question, strategy.assign(DispatchContext(sim, slot))
            plan = dict(self._plans[world][1])
        return as_action(sim, slot, self.layout, plan, deciding)


def _checked(view: View, options: dict[str, Any]) -> Options:
    known = [field.name for field in fields(Options)]
    for name in options.keys() - known:
        raise InvalidConfig(name, f"unknown option; choose from scenario, {', '.join(known)}")
    checked = validated(Options, Options(**options))
    if view == "decision" and checked.ticks_per_step != 1:
        raise InvalidConfig("ticks_per_step", "applies only to the per-tick view")
    return checked


def _require_fit(layout: Layout, name: str, stops: int, cars: int) -> None:
    if stops > layout.max_stops:
        raise InvalidConfig("max_stops", f"is {layout.max_stops}, but {name} has {stops} stops")
    if cars > layout.max_cars:
        raise InvalidConfig("max_cars", f"is {layout.max_cars}, but {name} has {cars} cars")
