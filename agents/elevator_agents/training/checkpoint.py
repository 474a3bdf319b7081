"""A run's folder, and the one file from which the run can continue."""

import hashlib
import json
from dataclasses import asdict, dataclass
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open

from elevator_agents.policy import PolicyError
from elevator_agents.training.learner import Learner
from elevator_agents.training.settings import TrainSettings
from elevator_engine import InvalidConfig
from elevator_engine.config import NonNegative, Settings, Tick, validated
from elevator_engine.files import write_atomically

FORMAT_VERSION = 1
CHECKPOINT_FILE = "checkpoint.safetensors"
_LOGS = "logs"


def claim_folder(out: str | PathLike[str] | None, name: str) -> Path:
    """A folder that holds no other run: `out`, or else runs/NAME, runs/NAME-2 and so on."""
    numbered = (Path("runs", name if n == 1 else f"{name}-{n}") for n in count(1))
    for folder in numbered if out is None else [Path(out)]:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            if not any(folder.iterdir()):
                # Only one of two runs that start together can create this.
                (folder / _LOGS).mkdir()
                return folder
        except FileExistsError:
            continue
    raise InvalidConfig("out", f"{out} is not empty; choose another folder, or resume its run")


def log_folder(folder: Path) -> Path:
    return folder / _LOGS


@dataclass(kw_only=True)
class Checkpoint(Settings):
    """Where a run stands. Its file also holds the network and the optimiser's moments."""

    settings: TrainSettings
    scenario: dict[str, Any] | None
    """The arguments of `load_scenarios`, if they are all names and paths."""
    scenario_names: tuple[str, ...]
    steps: Tick = 0
    seconds: NonNegative = 0.0
    stage: Tick = 0
    """How many times it has been resumed."""
    validations: Tick = 0
    best_journey_time: NonNegative | None = None

    def save(self, folder: Path, learner: Learner) -> None:
        tensors = {f"network.{name}": value for name, value in learner.network.state_dict().items()}
        for name, parameter in learner.network.named_parameters():
            moments = learner.optimizer.state.get(parameter, {})
            tensors |= {f"optimizer.{name}.{key}": value for key, value in moments.items()}
        tensors = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
        run = json.dumps(asdict(self))
        metadata = {"format_version": str(FORMAT_VERSION), "run": run}
        metadata["sha256"] = _digest(run, tensors)
        write_atomically(folder / CHECKPOINT_FILE, safetensors.torch.save(tensors, metadata))

    @classmethod
    def load(cls, folder: Path) -> tuple[Self, dict[str, torch.Tensor]]:
        file = folder / CHECKPOINT_FILE
        if not file.is_file():
            raise PolicyError(f"{folder}: no run to resume ({CHECKPOINT_FILE} is missing)")
        try:
            with safe_open(file, "pt") as stored:
                metadata = stored.metadata() or {}
            tensors = safetensors.torch.load(file.read_bytes())
            if int(metadata["format_version"]) > FORMAT_VERSION:
                raise ValueError("it needs a newer elevator-env")
            if metadata["sha256"] != _digest(metadata["run"], tensors):
                raise ValueError("its checksum does not match")
            return validated(cls, json.loads(metadata["run"])), tensors
        except (SafetensorError, KeyError, ValueError) as error:
            raise PolicyError(f"{file}: not a usable checkpoint: {error}") from None


def _digest(run: str, tensors: dict[str, torch.Tensor]) -> str:
    parts = [run.encode(), *(tensors[name].numpy().tobytes() for name in sorted(tensors))]
    return hashlib.sha256(b"".join(parts)).hexdigest()


def restore(learner: Learner, tensors: dict[str, torch.Tensor]) -> None:
    """Give a new learner a checkpoint's network and optimiser."""
    device = next(learner.network.parameters()).device

    def under(prefix: str) -> dict[str, torch.Tensor]:
        found = {name: value for name, value in tensors.items() if name.startswith(prefix)}
        return {name.removeprefix(prefix): value.to(device) for name, value in found.items()}

    learner.network.load_state_dict(under("network."))
    for name, parameter in learner.network.named_parameters():
        learner.optimizer.state[parameter] = under(f"optimizer.{name}.")
