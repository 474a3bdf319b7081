"""Questions about lines, groups and the routes over them."""

from elevator_engine.config import MAX_LEGS
from elevator_engine.errors import (
    EmptyRoute,
    InvalidConfig,
    LineDoesNotServeStop,
    NoRoute,
    RouteOriginMismatch,
)
from elevator_engine.ids import SLOT_MASK, EntityId, Kind
from elevator_engine.planner import Hop, Path
from elevator_engine.routes import Route, RouteLeg
from elevator_engine.simulation.core import Core, plain_id
from elevator_engine.state.codes import NONE


class Network(Core):
    """Lines and cars are listed in order of creation, and stops from the bottom up."""

    def is_stop(self, entity: EntityId) -> bool:
        return self.find(entity, Kind.STOP) != NONE

    def all_lines(self) -> list[EntityId]:
        return sorted(self.catalog.serves)

    def line_count(self) -> int:
        return len(self.catalog.serves)

    def lines_in_group(self, group: int) -> list[EntityId]:
        slot, lines = self.catalog.group_slots.get(plain_id(group, "group")), self.state.lines
        return [line for line in self.all_lines() if lines[line & SLOT_MASK].group == slot]

    def elevators_on_line(self, line: EntityId) -> list[EntityId]:
        slot = self.find(line, Kind.LINE)
        return sorted(EntityId(c.id) for c in self.state.cars if c.id and c.line == slot != NONE)

    def stops_served_by_line(self, line: EntityId) -> list[EntityId]:
        if self.find(line, Kind.LINE) == NONE:
            return []
        return self._upwards({stop & SLOT_MASK for stop in self.catalog.serves[line]})

    def line_for_elevator(self, elevator: EntityId) -> EntityId | None:
        slot = self.find(elevator, Kind.ELEVATOR)
        line = NONE if slot == NONE else self.state.cars[slot].line
        return None if line == NONE else EntityId(self.state.lines[line].id)

    def lines_serving_stop(self, stop: EntityId) -> list[EntityId]:
        if not self.is_stop(stop):
            return []
        return [line for line in self.all_lines() if stop in self.catalog.serves[line]]

    def groups_serving_stop(self, stop: EntityId) -> list[int]:
        state, slot = self.state, self.find(stop, Kind.STOP)
        if slot == NONE:
            return []
        return [row.id for row in state.groups if state.landings[row.slot][slot].index != NONE]

    def transfer_points(self) -> list[EntityId]:
        """The stops that more than one group serves."""
        groups = (self.state.array("landings")["index"] != NONE).sum(axis=0)
        return self._upwards(set((groups > 1).nonzero()[0].tolist()))

    def reachable_stops_from(self, stop: EntityId) -> list[EntityId]:
        """The other stops that some route leads to, by enabled lines and stops."""
        return self._upwards(self.planner.reachable(self.find(stop, Kind.STOP)))

    def shortest_route(self, origin: EntityId, destination: EntityId) -> Route | None:
        """The fewest rides; then the shortest distance; then the fewest stops on the way."""
        paths = self.planner.paths(self.find(origin, Kind.STOP), self.find(destination, Kind.STOP))
        return self._as_route(self.stop_slot(origin), paths[0]) if paths else None

    def _as_route(self, start: int, path: Path) -> Route:
        state, ends = self.state, [self.stop_id(stop) for stop in (start, *(h.to for h in path))]
        groups = [None if hop.group == NONE else state.groups[hop.group].id for hop in path]
        lines = [None if hop.line == NONE else EntityId(state.lines[hop.line].id) for hop in path]
        groups = [None if line else group for group, line in zip(groups, lines, strict=True)]
        return Route(list(map(RouteLeg, ends, ends[1:], groups, lines)))

    def _upwards(self, stops: set[int]) -> list[EntityId]:
        shaft = self.state.shaft[: self.state.counts.stops]
        return [self.stop_id(stop) for stop in shaft if stop in stops]

    def _checked_path(self, route: Route, start: int | None) -> Path:
        """A user's route as slots, if it begins at `start`, has no gaps and keeps to the lines."""
        if not isinstance(route, Route) or not all(isinstance(x, RouteLeg) for x in route.legs):
            raise InvalidConfig("route", f"expected a Route of RouteLegs (got {route!r})")
        if not route.legs:
            raise EmptyRoute("the route has no legs")
        if len(route.legs) > MAX_LEGS:
            raise InvalidConfig("route", f"at most {MAX_LEGS:,} legs (got {len(route.legs):,})")
        hops = []
        for number, leg in enumerate(route.legs):
            origin, end = self.stop_slot(leg.origin), self.stop_slot(leg.destination)
            if start is not None and origin != start:
                place = f"leg {number} starts at {leg.origin!r}"
                raise RouteOriginMismatch(f"{place}, but the rider is at {self.stop_id(start)!r}")
            if origin == end:
                raise InvalidConfig(f"route.legs[{number}]", "ends where it starts")
            hops.append(self._checked_hop(leg, origin, end))
            start = end
        return tuple(hops)

    def _checked_hop(self, leg: RouteLeg, origin: int, end: int) -> Hop:
        group = NONE if leg.group is None else self.group_slot(leg.group)
        ends = f"both {leg.origin!r} and {leg.destination!r}"
        if leg.line is None:
            if group != NONE and group not in self.blueprint.direct_groups(origin, end):
                raise NoRoute(f"no line of group {leg.group} serves {ends}")
            return Hop(end, group)
        line = self.slot(leg.line, Kind.LINE)
        if group not in (NONE, self.state.lines[line].group):
            raise InvalidConfig("route", f"{leg.line!r} is not in group {leg.group}")
        if not {leg.origin, leg.destination}.issubset(self.catalog.serves[leg.line]):
            raise LineDoesNotServeStop(f"{leg.line!r} does not serve {ends}")
        return Hop(end, self.state.lines[line].group, line)
