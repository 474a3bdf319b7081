"""Live views of entities and groups. A write is checked first, and keeps every sum right."""

from elevator_engine.views.elevator import Elevator
from elevator_engine.views.places import ElevatorGroup, Line, Stop
from elevator_engine.views.rider import Rider

__all__ = ["Elevator", "ElevatorGroup", "Line", "Rider", "Stop"]
