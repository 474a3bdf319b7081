"""A scene as lines of text."""

from rich.cells import cell_len, set_cell_size

from elevator_engine.state.codes import DOWN, UP
from elevator_env.rendering.scene import Bank, Car, Queue, Scene, Shaft

_LANE = 6
_SHAFT = 6
_LONGEST_LABEL = 16
_LAMPS = {(True, False): "^", (False, True): "v"}


def as_text(scene: Scene) -> str:
    """One line per floor. Apart from users' names it is ASCII, without escape codes."""
    labels, banks = scene.building
    width = min(max(map(cell_len, labels), default=0), _LONGEST_LABEL)
    names = [set_cell_size(" " * (width - cell_len(label)) + label, width) for label in labels]
    blocks = [
        _bank(bank, cars, queues, len(labels))
        for bank, cars, queues in zip(banks, scene.cars, scene.queues, strict=True)
    ]
    rows = ["".join(parts) for parts in zip(names, *blocks, strict=True)]
    lines = [
        f"{scene.title}  {scene.clock}".strip(),
        ", ".join(f"{name} {value}" for name, value in scene.figures.items()),
        *reversed(rows),
    ]
    if len(banks) > 1:
        lines.append(" " * width + "".join(map(_caption, banks)))
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _caption(bank: Bank) -> str:
    return " " * (_LANE + 1) + set_cell_size(bank.name, _SHAFT * len(bank.shafts) + _LANE + 1)


def _bank(bank: Bank, cars: list[Car], queues: list[Queue], floors: int) -> list[str]:
    lanes = {UP: [""] * floors, DOWN: [""] * floors}
    for queue in queues:
        arrow = "^" if queue.direction == UP else "v"
        lanes[queue.direction][queue.floor] = f"{queue.riders or ''}{arrow}"
    shafts = [_shaft(shaft, car, floors) for shaft, car in zip(bank.shafts, cars, strict=True)]
    rows = []
    for floor, (up, down, *cells) in enumerate(zip(lanes[UP], lanes[DOWN], *shafts, strict=True)):
        wall = "|" if bank.floors and bank.floors[0] <= floor <= bank.floors[-1] else " "
        rows.append(f"{up:>{_LANE}}{wall}{''.join(cells)}{wall}{down:<{_LANE}}")
    return rows


def _shaft(shaft: Shaft, car: Car, floors: int) -> list[str]:
    marks = dict.fromkeys(shaft.floors, ".") | dict.fromkeys(car.buttons, "o")
    if car.target is not None:
        marks[car.target] = "*"
    left, right = "][" if car.doors else "[]"
    lamp = _LAMPS.get(car.lamps, " ") if car.in_service else "X"
    cells = [f"{marks.get(floor, ''):^{_SHAFT + 1}}"[:_SHAFT] for floor in range(floors)]
    if floors:
        cells[round(car.level)] = f"{left}{car.riders:>2}{lamp}{right}".rjust(_SHAFT)
    return cells
