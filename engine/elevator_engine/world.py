"""What hooks and strategies see of a simulation."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from elevator_engine.simulation.core import Core


class World:
    def __init__(self, sim: "Core") -> None:
        self.sim = sim
