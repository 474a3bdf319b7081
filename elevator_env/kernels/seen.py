"""What a controller can count. With only buttons to go by, a lit one stands for one person."""

from elevator_engine.compiler import inline
from elevator_engine.kernels.boarding import NOMINAL_WEIGHT
from elevator_engine.state.records import Car, Group, Hall, Link


@inline
def seen_waiting(group: Group, hall: Hall) -> float:
    return float(max(0 if group.buttons_only else hall.riders.count, int(hall.acknowledged)))


@inline
def seen_weight(group: Group, hall: Hall) -> float:
    return NOMINAL_WEIGHT * seen_waiting(group, hall) if group.buttons_only else hall.weight


@inline
def seen_bound(group: Group, link: Link) -> float:
    return float(max(0 if group.buttons_only else link.riders, int(link.pressed)))


@inline
def seen_aboard(group: Group, car: Car) -> float:
    return car.load / NOMINAL_WEIGHT if group.buttons_only else float(car.riders.count)
