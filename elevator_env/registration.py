"""The Gymnasium ids."""

from gymnasium import register

VIEWS = {"dispatch": "ElevatorDispatch", "decision": "ElevatorDecision"}


def env_id(view: str) -> str:
    return f"{VIEWS[view]}-v0"


def register_envs() -> None:
    for view, name in VIEWS.items():
        register(
            env_id(view),
            entry_point=f"elevator_env.single:{name}Env",
            vector_entry_point=f"elevator_env.vector:{name}VectorEnv",
        )
