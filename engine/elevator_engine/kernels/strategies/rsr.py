"""Relative system response: travel time, with bonuses and penalties."""

from elevator_engine.compiler import kernel
from elevator_engine.kernels.basics import is_moving
from elevator_engine.kernels.calls import traffic_mode
from elevator_engine.kernels.strategies.etd import waited_seconds
from elevator_engine.state.codes import TrafficMode
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Group


@kernel
def rsr_cost(state: State, group: Group, car: Car, stop: int) -> float:
    tuning, offset = group.tuning, state.stops[stop].position - car.position
    cost = abs(offset) / car.max_speed + tuning.load * car.load / car.weight_capacity
    if is_moving(car) and offset * car.heading < 0.0:
        mode = traffic_mode(state, group)
        peak = mode == TrafficMode.UP_PEAK or mode == TrafficMode.DOWN_PEAK
        cost += tuning.wrong_direction * (2.0 if peak else 1.0)
    if state.links[car.slot][stop].pressed:
        cost -= tuning.car_call
    return max(cost - tuning.age * waited_seconds(state, group, stop), 0.0)
