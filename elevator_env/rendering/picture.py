"""A scene as a picture: each bank's shafts, with up queues on the left and down on the right."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from math import ceil

import numpy as np
from PIL import Image

from elevator_engine.state.codes import DOWN, UP
from elevator_env.rendering.canvas import Canvas, Shape, shortened, text_width
from elevator_env.rendering.scene import Bank, Building, Car, Queue, Scene

Size = tuple[int, int]
"""Width and height in pixels."""

PAPER = (255, 255, 255)
INK = (30, 41, 59)
FAINT_INK = (100, 116, 139)
SLAB = (214, 220, 229)
GUIDE = (240, 243, 247)
LANDING = (246, 248, 251)
SHAFT = (226, 232, 240)
BLIND_SHAFT = (200, 208, 220)
CLOSED_SHAFT = (250, 224, 224)
DOOR = (172, 192, 220)
UNLIT = (62, 78, 104)
CABIN = (255, 226, 138)
TARGET = (196, 226, 255)
LOAD = (74, 200, 128)
ALARM = (214, 40, 57)
DIRECTION = {UP: (0, 122, 204), DOWN: (230, 134, 0)}
LAMP = {UP: (70, 192, 255), DOWN: (255, 204, 70)}
OVERLAYS = (
    *product((INK, FAINT_INK), (PAPER,)),
    *product((INK,), (DOOR, CABIN)),
    *product((ALARM, *DIRECTION.values()), (LANDING,)),
    *product((UNLIT,), (SHAFT, TARGET)),
    *product(LAMP.values(), (INK,)),
)
"""Each ink with the colour beneath it, into which its edges blend."""
COLOURS = {SLAB, GUIDE, BLIND_SHAFT, CLOSED_SHAFT, LOAD}.union(*OVERLAYS)
_ARROW: dict[int, Shape] = {UP: "up", DOWN: "down"}

_HEADER, _FOOTER, _MARGIN = 78, 26, 12
_SHAFT_WIDTH, _WIDEST_SHAFT = 38, 52
_LANE_WIDTH = 64
_ROW_HEIGHTS = (4, 12, 24, 50, 100), (56, 28, 18, 14, 10)
"""For so many floors, so many pixels each."""
_TALLEST_ROW, _SMALLEST_CAR = 72, 15
_LABEL_WIDTH = 76
_SMALLEST, _LARGEST = (400, 240), (1920, 1216)
_NEARLY_FULL = 0.85


def natural_size(floors: int, cars: int, banks: int = 1) -> Size:
    """Room for such a building. Video codecs want multiples of 16."""
    row = float(np.interp(floors, *_ROW_HEIGHTS))
    wanted = (
        2 * _MARGIN + _LABEL_WIDTH + cars * _SHAFT_WIDTH + 2 * banks * _LANE_WIDTH,
        _HEADER + floors * ceil(row) + _FOOTER,
    )
    width, height = (
        16 * ceil(min(max(length, least), most) / 16)
        for length, least, most in zip(wanted, _SMALLEST, _LARGEST, strict=True)
    )
    return width, height


def size_for(building: Building) -> Size:
    cars = sum(len(bank.shafts) for bank in building.banks)
    return natural_size(len(building.labels), cars, len(building.banks))


def as_picture(scene: Scene, size: Size | None = None) -> Image.Image:
    """Any building is fitted into `size`."""
    return _painter(scene.building, size or size_for(scene.building)).paint(scene)


def side_by_side(pictures: Sequence[Image.Image]) -> Image.Image:
    """Pictures of one size."""
    width, height = pictures[0].size
    whole = Canvas(Image.new("RGB", (width * len(pictures), height)))
    for place, picture in enumerate(pictures):
        whole.image.paste(picture, (place * width, 0))
        whole.box(place * width - 1, 0, place * width, height, SLAB)
    return whole.image


class _Painter:
    """Lays out one building at one size, and keeps its empty picture."""

    def __init__(self, building: Building, size: Size) -> None:
        self.building, (self.width, height) = building, size
        labels, banks = building
        floors, cars = max(len(labels), 1), sum(len(bank.shafts) for bank in banks)
        row = min((height - _HEADER - _FOOTER) / floors, _TALLEST_ROW)
        self.row = int(row) if row >= 10 else row
        self.ground = height - _FOOTER
        self.font = int(min(max(self.row - 1, 9), 12))
        widest = max((text_width(label, self.font) for label in labels), default=0)
        lanes = 2 * len(banks)
        wanted = cars * _SHAFT_WIDTH + lanes * _LANE_WIDTH
        spare = self.width - 2 * _MARGIN - wanted
        self.left = _MARGIN + min(widest + 6, max(spare, _LABEL_WIDTH), 2 * _LABEL_WIDTH)
        room = self.width - self.left - _MARGIN
        scale = room / wanted
        shaft = min(_SHAFT_WIDTH * scale, _WIDEST_SHAFT)
        self.shaft = int(shaft) if shaft >= 8 else shaft
        self.lane = (room - cars * self.shaft) / lanes
        self.walls: list[tuple[float, float]] = []
        x = self.left + self.lane
        for bank in banks:
            self.walls.append((round(x), round(x) + len(bank.shafts) * self.shaft))
            x += len(bank.shafts) * self.shaft + 2 * self.lane
        self.empty = Canvas(Image.new("RGB", size, PAPER))
        self._labels(self.empty)
        for bank, walls in zip(banks, self.walls, strict=True):
            self._bank(self.empty, bank, *walls)

    def _y(self, level: float) -> float:
        """Of the floor under one's feet."""
        return self.ground - level * self.row

    def _labels(self, canvas: Canvas) -> None:
        every = ceil((self.font + 1) / self.row)
        for floor, label in list(enumerate(self.building.labels))[::every]:
            y = self._y(floor)
            canvas.box(self.left, y - 1, self.width - _MARGIN, y, GUIDE)
            shown = shortened(label, self.font, self.left - _MARGIN - 6)
            canvas.text(shown, self.left - 6, self._y(floor + 0.5), self.font, FAINT_INK, 1)

    def _bank(self, canvas: Canvas, bank: Bank, left: float, right: float) -> None:
        several = len(self.building.banks) > 1
        lane = self.lane - 3 * several
        for floor in bank.floors:
            y = self._y(floor)
            canvas.box(left - lane, y - self.row, right + lane, y, LANDING)
        for floor in bank.floors if self.row >= 4 else ():
            canvas.box(left - lane, self._y(floor) - 1, right + lane, self._y(floor), SLAB)
        for number, (floors, in_service) in enumerate(bank.shafts):
            x, end = left + number * self.shaft + 1, left + (number + 1) * self.shaft - 1
            if floors:
                canvas.box(x, self._y(floors[-1] + 1), end, self._y(floors[0]), BLIND_SHAFT)
            for floor in floors:
                y = self._y(floor) - (self.row >= 4)
                canvas.box(x, self._y(floor + 1), end, y, SHAFT if in_service else CLOSED_SHAFT)
        y = self._y(min(bank.floors, default=0)) + 12
        if several:
            name = shortened(bank.name, 11, int(right - left), bold=True)
            canvas.text(name, (left + right) / 2, y, 11, INK, 0.5, bold=True)
        if self.lane >= 44:
            canvas.text("▲ up", left - 4, y, 10, DIRECTION[UP], 1)
            canvas.text("▼ down", right + 4, y, 10, DIRECTION[DOWN])

    def paint(self, scene: Scene) -> Image.Image:
        canvas = Canvas(self.empty.image.copy())
        self._header(canvas, scene)
        for (left, right), cars, queues in zip(self.walls, scene.cars, scene.queues, strict=True):
            for queue in queues:
                self._queue(canvas, queue, left if queue.direction == UP else right)
            for number, car in enumerate(cars):
                self._calls(canvas, car, left + number * self.shaft)
                self._car(canvas, car, left + number * self.shaft)
        return canvas.image

    def _header(self, canvas: Canvas, scene: Scene) -> None:
        room = self.width - 2 * _MARGIN
        title = shortened(scene.title, 15, room - 80, bold=True)
        canvas.text(title, _MARGIN, 18, 15, INK, bold=True)
        canvas.text(scene.clock, self.width - _MARGIN, 18, 13, FAINT_INK, 1)
        column = min(room / len(scene.figures), 110)
        for place, (name, value) in enumerate(scene.figures.items()):
            canvas.text(name, _MARGIN + place * column, 41, 10, FAINT_INK)
            canvas.text(value, _MARGIN + place * column, 57, 14, INK)

    def _queue(self, canvas: Canvas, queue: Queue, wall: float) -> None:
        """The hall lamp beside the shafts, then the riders, longest wait first."""
        away, colour = -1 if queue.direction == UP else 1, DIRECTION[queue.direction]
        feet, middle = self._y(queue.floor) - 1, self._y(queue.floor + 0.5)
        if queue.lit:
            canvas.shape(_ARROW[queue.direction], wall + 6 * away, middle, 8, 7, colour)
        height = round(min(max(0.66 * self.row, 8), 26))
        width = round(0.42 * height + 0.5)
        step, room = width + 1 + height // 12, self.lane - 16
        shown = queue.riders
        if shown * step > room:
            count = str(queue.riders)
            shown = max(int((room - text_width(count, self.font, True) - 2) // step), 0)
            x, ink = wall + away * (14 + shown * step), ALARM if queue.overdue else colour
            canvas.text(count, x, middle, self.font, ink, away < 0, bold=True)
        for place in range(shown):
            x = round(wall + away * (12 + place * step)) + away * width / 2
            ink = ALARM if place < queue.overdue else colour
            canvas.shape("person", x, round(feet) - height / 2, width, height, ink)

    def _calls(self, canvas: Canvas, car: Car, x: float) -> None:
        if car.target is not None:
            y = self._y(car.target)
            canvas.box(x + 1, y - self.row, x + self.shaft - 1, y - 1, TARGET)
        for floor in car.buttons:
            canvas.shape("dot", x + self.shaft / 2, self._y(floor + 0.5), 4, 4, UNLIT)

    def _car(self, canvas: Canvas, car: Car, x: float) -> None:
        detailed = self.shaft >= 26
        lamp = max(round(self.shaft / 6), 6) if detailed else 0
        left, right = x + 1, max(x + self.shaft - 1, x + 2)
        bottom = round(self._y(car.level)) - 1
        top = bottom - round(min(max(self.row - 2, _SMALLEST_CAR), 46))
        gauge = 3 if bottom - top < 24 else 5
        sill, jamb = bottom - gauge - 1, right - lamp - 2 * detailed - 1
        middle, centre = (top + sill + 1) / 2, (left + 1 + jamb) / 2
        canvas.box(left, top, right, bottom, INK if car.in_service else FAINT_INK)
        canvas.box(left + 1, top + 1, jamb, sill, DOOR if car.in_service else SHAFT)
        gap = car.doors * (jamb - centre)
        canvas.box(centre - gap, top + 1, centre + gap, sill, CABIN)
        filled = left + 1 + car.load * (right - left - 2)
        canvas.box(
            left + 1, sill + 1, filled, bottom - 1, ALARM if car.load > _NEARLY_FULL else LOAD
        )
        size = int(min(max(0.62 * (sill - top), 10), 16))
        if car.riders and self.shaft >= 18:
            canvas.text(str(car.riders), centre, middle, size, INK, 0.5, bold=True)
        elif not car.in_service:
            canvas.shape("cross", centre, middle, size - 2, size - 2, ALARM)
        elif not car.doors:
            canvas.box(int(centre), top + 1, int(centre) + 1, sill, FAINT_INK)
        if detailed and car.in_service:
            height = min(lamp - 1, (sill - top) // 2)
            for direction, lit in enumerate(car.lamps):
                y = middle + (height + 1) * (direction - 0.5)
                colour = LAMP[direction] if lit else UNLIT
                canvas.shape(_ARROW[direction], jamb + 1 + lamp / 2, y, lamp, height, colour)


_painter = lru_cache(maxsize=16)(_Painter)
