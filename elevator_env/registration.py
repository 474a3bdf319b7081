"""The Gymnasium ids."""

from gymnasium import register

from elevator_env.scenarios import scenario_names

VIEWS = {"dispatch": "ElevatorDispatch", "decision": "ElevatorDecision"}
VERSIONS: dict[str, int] = {}
"""Of the scenarios that are past version 0. Raise one whenever its results change."""


def env_id(view: str, scenario: str | None = None) -> str:
    """The id of a built-in scenario in a view, or the view's own, which takes any scenario."""
    if scenario is None:
        return f"{VIEWS[view]}-v0"
    return f"{VIEWS[view]}-{scenario}-v{VERSIONS.get(scenario, 0)}"


def register_envs() -> None:
    for view, name in VIEWS.items():
        for scenario in (None, *scenario_names()):
            register(
                env_id(view, scenario),
                entry_point=f"elevator_env.single:{name}Env",
                vector_entry_point=f"elevator_env.vector:{name}VectorEnv",
                kwargs={"scenario": scenario} if scenario else {},
            )
