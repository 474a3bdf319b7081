"""An evaluation as one self-contained HTML page."""

from elevator_agents.report.page import write_report

__all__ = ["write_report"]
