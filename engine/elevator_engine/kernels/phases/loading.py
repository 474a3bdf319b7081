"""Phase 7: at each open car one rider gets out or, failing that, in."""

from elevator_engine.compiler import inline, kernel
from elevator_engine.kernels.basics import (
    emit,
    emit_measured,
    hall_at,
    in_service,
    lamp,
    note_change,
    riders_in,
)
from elevator_engine.kernels.boarding import ADMITTED, refusal, waits_for
from elevator_engine.kernels.calls import has_call
from elevator_engine.kernels.cars import set_lamps
from elevator_engine.kernels.riders import abandon, alight, board, leave_queue
from elevator_engine.state.codes import (
    DOWN,
    NONE,
    UP,
    ElevatorPhase,
    EventKind,
    RejectionReason,
    RiderPhase,
)
from elevator_engine.state.memory import State
from elevator_engine.state.records import Car, Hall, Rider


@inline
def loading(state: State) -> None:
    """All cars choose a rider before any moves; of two that choose the same, the later waits."""
    chosen = False
    for car in state.cars:
        if car.phase == ElevatorPhase.LOADING:
            if car.transfer_timer:
                car.transfer_timer -= 1
            elif state.links[car.slot][car.stop].riders or state.stops[car.stop].waiting:
                _choose_mover(state, car)
                chosen |= car.mover != NONE
            else:
                car.transferring = False
    if chosen:
        _transfer_movers(state)


@kernel
def _choose_mover(state: State, car: Car) -> None:
    if state.links[car.slot][car.stop].riders:
        for rider in riders_in(state, car.riders):
            if rider.leg_to == car.stop:
                car.mover = rider.slot
                return
    if in_service(car):
        _choose_boarder(state, car)
    if car.mover == NONE:
        car.transferring = False


@kernel
def _choose_boarder(state: State, car: Car) -> None:
    """Pick whoever has waited longest and may board, or else turn one rider away."""
    worst, turned_away, wrong_way = ADMITTED, NONE, False
    for direction in range(2):
        hall = hall_at(state, car.group, car.stop, direction)
        if not lamp(car, direction):
            wrong_way |= hall.riders.count > 0
            continue
        slot, reason = _first_in_line(state, car, hall)
        if reason > worst:
            worst, turned_away = reason, slot
        elif slot != NONE and reason == ADMITTED and _is_earlier(state, slot, car.mover):
            car.mover = slot
    if car.mover != NONE:
        return
    if turned_away != NONE:
        _turn_away(state, car, state.riders[turned_away], worst)
    if wrong_way and car.buttons == 0 and car.queued <= car.serving_queue:
        set_lamps(state, car, True, True)


@kernel
def _first_in_line(state: State, car: Car, hall: Hall) -> tuple[int, int]:
    """The first rider admitted; or the first with the highest reason for refusal; or NONE."""
    slot, worst, too_heavy = NONE, ADMITTED, False
    for rider in riders_in(state, hall.riders):
        if waits_for(rider, car):
            reason = refusal(state, car, rider, car.load)
            if reason == ADMITTED:
                return rider.slot + 0, reason
            if reason > worst:
                slot, worst = rider.slot, reason
            too_heavy |= reason > ADMITTED and car.load + rider.weight > car.weight_capacity
            if slot != NONE and car.load + hall.lightest > car.weight_capacity:
                break
    car.refused |= too_heavy and car.load > 0.0
    return slot, worst


@kernel
def _is_earlier(state: State, slot: int, other: int) -> bool:
    if other == NONE:
        return True
    rider, rival = state.riders[slot], state.riders[other]
    return rider.since < rival.since or (rider.since == rival.since and rider.id < rival.id)


@kernel
def _turn_away(state: State, car: Car, rider: Rider, reason: int) -> None:
    reject(state, car, rider, reason)
    if reason == RejectionReason.PREFERENCE_BASED:
        emit(state, EventKind.RIDER_SKIPPED, rider.id, car.id, state.stops[car.stop].id)
        if rider.abandons_on_full:
            leave_queue(state, rider, 0)
            abandon(state, rider)


@kernel
def reject(state: State, car: Car, rider: Rider, reason: int) -> None:
    kind, capacity = EventKind.RIDER_REJECTED, car.weight_capacity
    emit_measured(state, kind, rider.id, car.id, reason, rider.weight, car.load, capacity)


@kernel
def _transfer_movers(state: State) -> None:
    for car in state.cars:
        if car.mover == NONE:
            continue
        rider = state.riders[car.mover]
        car.mover = NONE
        ticks = rider.transfer_ticks if rider.transfer_ticks else car.transfer_ticks
        car.transferring = ticks > 1
        if rider.car == car.slot:
            alight(state, car, rider)
        elif rider.phase == RiderPhase.WAITING:
            board(state, car, rider)
            if state.groups[car.group].collective and car.going_up and car.going_down:
                _commit(state, car, rider.direction)
        else:
            continue
        car.transfer_timer = ticks - 1


@kernel
def _commit(state: State, car: Car, direction: int) -> None:
    """The first rider to board fixes the direction, so the opposite call needs another car."""
    group = state.groups[car.group]
    set_lamps(state, car, direction == UP, direction == DOWN)
    if has_call(group, hall_at(state, car.group, car.stop, UP + DOWN - direction)):
        note_change(group)
