"""Random buildings, and every call of the public API with random, sometimes bad, arguments."""

import math
import random
from contextlib import suppress
from dataclasses import dataclass

from elevator_engine import (
    DISPATCH_STRATEGIES,
    REPOSITION_STRATEGIES,
    DispatchStrategy,
    ElevatorConfig,
    ElevatorParams,
    EnergyProfile,
    EntityId,
    EtdDispatch,
    GroupConfig,
    LineConfig,
    LineParams,
    LookDispatch,
    Preferences,
    RepositionStrategy,
    ReturnToLobby,
    Route,
    RouteLeg,
    ServiceMode,
    SimConfig,
    SimError,
    Simulation,
    StopConfig,
)
from elevator_engine.simulation.core import Limits


@dataclass
class Ranking(DispatchStrategy):
    observe: str = "full"
    poll_seconds: float | None = None

    def rank(self, ctx):
        return abs(ctx.car_position - ctx.stop_position)


class LookByButtons(LookDispatch):
    observe = "buttons"


class EtdByButtons(EtdDispatch):
    observe = "buttons"


class Erratic(DispatchStrategy):
    """Gives any car any stop, legal or not."""

    def assign(self, ctx):
        rng, stops = random.Random(ctx.sim.current_tick), [None, *ctx.sim.stops]
        return {car: rng.choice(stops) for car in ctx.cars}


class ParkAtTop(RepositionStrategy):
    def reposition(self, ctx):
        return {car: ctx.stops[-1] for car in ctx.cars if ctx.stops}


CUSTOM = {cls.__name__: cls for cls in (Ranking, LookByButtons, EtdByButtons, Erratic, ParkAtTop)}
BAD_NUMBERS = (math.nan, math.inf, -math.inf, -1.0, 1e300, "3", None, True)


class Picker(random.Random):
    """Draws arguments. `gone` collects every id seen, so that some of them go stale."""

    def __init__(self, seed, sim=None, gone=()):
        super().__init__(seed)
        self.sim, self.gone = sim, gone

    def chance(self, share):
        return self.random() < share

    def one(self, *options):
        return self.choice(options)

    def some(self, options, most=3):
        return self.sample(list(options), self.randint(0, min(most, len(options))))

    def number(self, *good):
        return self.choice(BAD_NUMBERS if self.chance(0.04) else good)

    def entity(self, living):
        if living and not self.chance(0.06):
            return self.choice(living)
        return self.one(*self.gone, 0, None, EntityId(0), EntityId(-5), EntityId(2**70))

    def stop(self):
        return self.entity(self.sim.stops)

    def car(self):
        return self.entity(self.sim.elevators)

    def line(self):
        return self.entity(self.sim.all_lines())

    def rider(self, *phases):
        riders = self.sim.world.riders
        likely = [rider for rider in riders if str(rider.phase) in phases or not phases]
        return self.entity([rider.id for rider in (riders if self.chance(0.2) else likely)])

    def traveller(self):
        return self.rider(*self.one(["waiting"], ["boarding", "riding"], ["exiting", "walking"]))

    def anything(self):
        return self.one(self.stop, self.stop, self.car, self.car, self.line, self.traveller)()

    def disabled(self):
        world = self.sim.world
        everything = [*world.stops, *world.elevators, *world.lines, *world.riders]
        return self.entity([view.id for view in everything if self.sim.is_disabled(view.id)])

    def group(self):
        good = [group.id for group in self.sim.groups]
        return self.choice([99, -1, "0", *self.gone[:1]] if self.chance(0.05) else good)

    def weight(self):
        return self.number(75.0, 75.0, 50.1, 90, 140.7, 260.0, 5000.0)

    def position(self):
        return self.number(*range(-4, 30), 0.25, 7.5)

    def mode(self):
        return self.one(*ServiceMode, "normal", "normal", "asleep")

    def route(self, start):
        """Mostly a sound one, of rides in groups, rides on lines and walks."""
        sim, legs = self.sim, []
        for _ in range(self.one(1, 1, 2, 2, 3, 4, 0)):
            lines = sim.lines_serving_stop(start) if type(start) is EntityId else []
            if lines and self.chance(0.75):
                line = self.choice(lines)
                end = self.entity([s for s in sim.stops_served_by_line(line) if s != start])
                by = self.one({"line": line}, {"group": sim.world.line(line).group})
            else:
                end, by = self.stop(), self.one({}, {}, {}, {"group": self.group()})
            legs.append(RouteLeg(start, end, **by))
            start = end
        return Route(legs)

    def route_for(self, rider):
        if type(rider) is not EntityId or not self.sim.is_rider(rider):
            return self.route(self.stop())
        view = self.sim.world.rider(rider)
        ahead = view.route.legs[0].destination if view.route else view.current_stop
        return self.route(self.one(view.current_stop or self.stop(), ahead))

    def car_settings(self):
        return {
            "max_speed": self.one(1.0, 2.5, 8.0),
            "acceleration": self.one(0.6, 1.5, 4.0),
            "deceleration": self.one(0.6, 2.0, 4.0),
            "weight_capacity": self.one(100.0, 200.0, 300.0, 800.0),
            "door_open_ticks": self.one(1, 3, 10),
            "door_transition_ticks": self.one(1, 2, 5),
            "transfer_ticks": self.one(1, 1, 3),
            "turn_ticks": self.one(0, 0, 4),
            "energy_profile": self.one(None, None, None, EnergyProfile(0.1, 1.0, 0.01, 0.3)),
        }

    def strategy(self):
        made = self.one(Ranking(), Ranking("buttons"), Ranking(poll_seconds=1.5), Erratic())
        return self.one(*DISPATCH_STRATEGIES, made, made, LookByButtons(), EtdByButtons())

    def parking(self):
        return self.one(*REPOSITION_STRATEGIES, ParkAtTop(), ReturnToLobby(self.randrange(3)))

    def building(self):
        count = self.randint(2, 8)
        heights = self.sample(range(-4, 30), count)
        lines = []
        for number in range(self.one(1, 1, 2, 3)):
            serves = self.sample(range(count), self.one(count, self.randint(2, count)))
            cars = [
                ElevatorConfig(
                    starting_stop=self.choice(serves),
                    restricted_stops=self.some(serves, self.one(0, 0, 0, 1)),
                    **self.car_settings(),
                )
                for _ in range(self.randint(1, 3))
            ]
            lines.append(LineConfig(number, serves, cars))
        owners = [self.randrange(len(lines)) for _ in lines]
        groups = [
            GroupConfig(
                10 * owner,
                [line for line in range(len(lines)) if owners[line] == owner],
                ack_latency_ticks=self.one(0, 0, 7),
            )
            for owner in sorted(set(owners))
        ]
        config = SimConfig(
            stops=[StopConfig(n, f"Stop {n}", height) for n, height in enumerate(heights)],
            lines=lines,
            groups=groups,
            ticks_per_second=self.one(1, 4, 10),
            stranded_seconds=self.one(0, 20, 60),
        )
        sim = Simulation(config, log_events=not self.chance(0.1))
        for group in groups:
            sim.set_dispatch(group.id, self.strategy())
            if sim.dispatchers[group.id].control is None and self.chance(0.5):
                sim.set_control(group.id, "collective")
            if self.chance(0.4):
                sim.set_reposition(group.id, self.choice(list(REPOSITION_STRATEGIES)))
        if self.chance(0.1):
            first = sim.groups[0]
            sim.limits = Limits(first.id, len(first.stops) + 1, len(first.elevators) + 1)
        sim.past_journeys = self.one(None, [])
        return sim


def _build_rider(sim, p):
    origin = p.stop()
    route = p.route(origin) if p.chance(0.4) else None
    builder = sim.build_rider(origin, route.destination if route and route.legs else p.stop())
    likes = Preferences(
        skip_full_elevator=p.chance(0.7),
        max_crowding_factor=p.number(0.0, 0.3, 0.8),
        abandon_after_ticks=p.one(None, None, 80),
        abandon_on_full=p.chance(0.3),
    )
    for share, method, value in [
        (0.5, builder.weight, p.weight()),
        (0.15, builder.group, p.group()),
        (0.2, builder.patience, p.number(0, 1, 30, 200)),
        (0.2, builder.transfer_ticks, p.number(1, 6)),
        (0.2, builder.preferences, likes),
        (0.2, builder.access_control, p.some(sim.stops, 6)),
        (route is not None, builder.route, route),
    ]:
        if p.chance(share):
            method(value)
    builder.spawn()


def _schedule(sim, p):
    stops = [stop for stop, _ in sim.stop_lookup_iter()] + [77] * p.chance(0.05)
    trips = [p.sample(stops, 2) for _ in range(p.one(1, 5, 30))] if len(stops) > 1 else []
    sim.schedule_riders(
        [sim.current_tick + p.randrange(p.one(1, 20, 300)) for _ in trips],
        [origin for origin, _ in trips],
        [destination for _, destination in trips],
        p.weight() if p.chance(0.2) else [p.uniform(40, 110) for _ in trips],
        p.one(None, None, 60),
    )


def _spawn_with_route(sim, p):
    route = p.route(origin := p.stop())
    sim.spawn_rider_with_route(origin, route.destination if route.legs else origin, 80.0, route)


def _settle_everyone(sim, p):
    """Some then set out again."""
    for rider in sim.world.riders:
        if str(rider.phase) in ("arrived", "abandoned") and rider.current_stop:
            sim.settle_rider(rider.id)
            if p.chance(0.5):
                with suppress(SimError):
                    sim.reroute_rider(rider.id, p.route(rider.current_stop))


def _tune_car(sim, p):
    field, value = p.choice(list(p.car_settings().items()))
    setattr(sim.world.elevator(p.car()), field, p.number(value))


def _tune_rider(sim, p):
    field, value = p.one(
        ("weight", p.weight()),
        ("patience", p.number(None, 0, 50)),
        ("max_crowding", p.number(None, 0.2)),
    )
    setattr(sim.world.rider(p.traveller()), field, value)


def _ask_everything(sim, p):
    for question in QUESTIONS:
        getattr(sim, question)(p.choice([*sim.stops, *sim.elevators, *sim.all_lines(), *p.gone]))
    sim.metrics.as_dict()
    for group in sim.groups:
        manifest = sim.manifest(group.id)
        assert sum(map(len, manifest.riding_to_stop.values())) == sum(
            map(sim.occupancy, group.elevators)
        )
    assert all(rider.route is None or rider.route.legs for rider in sim.world.riders)
    sim.shortest_route(p.stop(), p.stop())
    best = sim.best_eta(stop := p.stop(), p.one("up", "down", "either"))
    assert best is None or 0.0 <= best[1] == sim.eta(best[0], stop) < math.inf
    sim.eta(p.car(), p.stop())


def _call(method, *pickers):
    return lambda sim, p: getattr(sim, method)(*(pick(p) for pick in pickers))


def _with_route(method, pick):
    return lambda sim, p: getattr(sim, method)(rider := pick(p), p.route_for(rider))


def _stops(p):
    return [p.stop() for _ in range(p.randrange(4))]


QUESTIONS = """residents_at resident_count_at waiting_at waiting_count_at abandoned_at
    abandoned_count_at riders_on occupancy is_disabled is_elevator is_rider is_stop elevator_load
    elevator_going_up elevator_going_down elevator_direction elevator_move_count braking_distance
    future_stop_position service_mode elevators_on_line stops_served_by_line line_for_elevator
    lines_serving_stop groups_serving_stop reachable_stops_from destination_queue""".split()  # noqa: SIM905

P = Picker

TRAFFIC = {
    "spawn_rider": _call("spawn_rider", P.stop, P.stop, P.weight),
    "spawn_rider_in_group": _call("spawn_rider_in_group", P.stop, P.stop, P.weight, P.group),
    "spawn_rider_with_route": _spawn_with_route,
    "build_rider": _build_rider,
    "schedule_riders": _schedule,
}
EDITS = TRAFFIC | {
    "reroute": _call("reroute", lambda p: p.rider("waiting"), P.stop),
    "set_rider_route": _with_route("set_rider_route", P.traveller),
    "settle_rider": _call("settle_rider", lambda p: p.rider("arrived", "abandoned")),
    "reroute_rider": _with_route("reroute_rider", lambda p: p.rider("resident")),
    "settle_everyone": _settle_everyone,
    "despawn_rider": _call("despawn_rider", lambda p: p.one(p.rider, p.traveller)()),
    "set_rider_access": _call("set_rider_access", P.traveller, _stops),
    "tune_rider": _tune_rider,
    "tune_car": _tune_car,
    "restrict": _call("set_elevator_restricted_stops", P.car, _stops),
    "disable": _call("disable", P.anything),
    "enable": _call("enable", P.disabled),
    "set_service_mode": _call("set_service_mode", P.car, P.mode),
    "schedule_service_mode": _call(
        "schedule_service_mode", lambda p: p.sim.current_tick + p.randint(-1, 60), P.car, P.mode
    ),
    "push_destination": _call("push_destination", P.car, P.stop),
    "push_destination_front": _call("push_destination_front", P.car, P.stop),
    "clear_destinations": _call("clear_destinations", P.car),
    "abort_movement": _call("abort_movement", P.car),
    "press_car_button": _call("press_car_button", P.car, P.stop),
    "press_hall_button": _call(
        "press_hall_button", P.stop, lambda p: p.one("up", "down"), lambda p: p.one(None, p.group())
    ),
    "add_stop": _call("add_stop", lambda p: "New", P.position, P.line),
    "remove_stop": _call("remove_stop", P.stop),
    "add_stop_to_line": _call("add_stop_to_line", P.stop, P.line),
    "remove_stop_from_line": _call("remove_stop_from_line", P.stop, P.line),
    "add_elevator": _call(
        "add_elevator",
        lambda p: ElevatorParams(**p.car_settings() | {"max_speed": p.number(2.0, 6.0)}),
        P.line,
        P.position,
    ),
    "remove_elevator": _call("remove_elevator", P.car),
    "reassign_elevator": _call("reassign_elevator_to_line", P.car, P.line),
    "add_line": _call("add_line", lambda p: LineParams("New", p.group())),
    "remove_line": _call("remove_line", P.line),
    "assign_line": _call("assign_line_to_group", P.line, P.group),
    "add_group": _call("add_group", lambda p: "New", lambda p: p.one(p.strategy(), "nonsense")),
    "set_dispatch": _call("set_dispatch", P.group, P.strategy),
    "set_control": _call("set_control", P.group, lambda p: p.one("free", "collective")),
    "set_reposition": _call("set_reposition", P.group, P.parking),
    "remove_reposition": _call("remove_reposition", P.group),
    "tag_entity": _call("tag_entity", P.anything, lambda p: p.one("red", "blue")),
    "untag_entity": _call("untag_entity", P.anything, lambda p: p.one("red", "blue")),
    "ask_everything": _ask_everything,
}
