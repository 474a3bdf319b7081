"""A trained scorer, and the two files that hold it."""

import json
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, JsonValue
from safetensors import SafetensorError

from elevator_agents.kernels.scorer import Weights, best_stops, scratch_size
from elevator_engine import InvalidConfig, SimError
from elevator_engine.config import Control, Observe, Positive, Settings, validated
from elevator_engine.files import write_atomically
from elevator_env.layout import CONTEXT_NAMES, FEATURE_NAMES, Layout, View

FORMAT_VERSION = 1
DESCRIPTION_FILE = "policy.json"
WEIGHTS_FILE = "policy.safetensors"
MAX_FILE_BYTES = 64 << 20
LEARNED_FEATURES = FEATURE_NAMES[:-1]


class PolicyError(SimError, ValueError):
    """A policy's files are missing, damaged or from a newer release."""


@dataclass(frozen=True, kw_only=True)
class Description(Settings):
    """What a policy was trained on, and so what it needs."""

    __pydantic_config__ = ConfigDict(revalidate_instances="always", extra="ignore")

    format_version: Annotated[int, Field(ge=1)] = FORMAT_VERSION
    view: View
    control: Control
    observe: Observe
    advice: bool = False
    step_seconds: Positive | None = None
    """The length of a step in the per-tick view."""
    features: tuple[str, ...] = LEARNED_FEATURES
    context: tuple[str, ...] = CONTEXT_NAMES
    training: dict[str, JsonValue] = field(default_factory=dict)
    """For the record."""


@dataclass(frozen=True, eq=False)
class Policy:
    """Chooses the legal stop with the highest score. It fits any building and needs no torch."""

    description: Description
    weights: Weights = field(repr=False)

    def __post_init__(self) -> None:
        weights = Weights(*(np.array(tensor, np.float32, order="C") for tensor in self.weights))
        _check_shapes(weights, len(LEARNED_FEATURES), len(CONTEXT_NAMES))
        if (self.description.view == "dispatch") != (self.description.step_seconds is not None):
            raise PolicyError("step_seconds: the per-tick view needs it, and only that view")
        vars(self)["weights"] = weights

    def act(self, observation: NDArray[np.float32], layout: Layout) -> Any:
        """The action for one observation, or for each of a batch."""
        if layout.view != self.description.view or not layout.features:
            reason = f"the policy needs the {self.description.view} view, with features=True"
            raise InvalidConfig("layout", reason)
        parts, per_tick = layout.split(observation), layout.view == "dispatch"
        if (
            self.description.advice
            and parts.features["legal"].any() > parts.features["advised"].any()
        ):
            raise InvalidConfig("advice", "the policy needs an environment with advice=True")
        choices = np.empty(parts.context.shape, np.int64)
        contexts, rows = (
            np.ascontiguousarray(block).view(np.float32).reshape(choices.size, -1)
            for block in (parts.context, parts.features)
        )
        scratch = np.empty(scratch_size(self.weights), np.float32)
        best_stops(self.weights, contexts, rows, per_tick, scratch, choices.reshape(-1))
        # An episode's last observation has no legal row.
        return choices if per_tick else (choices[..., 0] % layout.max_stops)[()]

    def save(self, folder: str | PathLike[str]) -> None:
        description, weights = self.encode()
        Path(folder).mkdir(parents=True, exist_ok=True)
        write_atomically(Path(folder, WEIGHTS_FILE), weights)
        text = json.dumps(description, indent=1) + "\n"
        write_atomically(Path(folder, DESCRIPTION_FILE), text.encode())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """From a folder that `train` wrote, or from either of the policy's files in it."""
        folder = Path(path).parent if Path(path).name in (DESCRIPTION_FILE, WEIGHTS_FILE) else path
        text, weights = (_read(Path(folder, name)) for name in (DESCRIPTION_FILE, WEIGHTS_FILE))
        try:
            return cls.decode(json.loads(text), weights)
        except (ValueError, RecursionError) as error:
            raise PolicyError(f"{folder}: not a usable policy: {error}") from None

    def encode(self) -> tuple[dict[str, Any], bytes]:
        return asdict(self.description), safetensors.numpy.save(self.weights._asdict())

    @classmethod
    def decode(cls, description: Any, data: bytes) -> Self:
        """Inputs are matched by name, and one that the policy never saw gets no weight."""
        version = validated(dict[str, Any], description, DESCRIPTION_FILE).get("format_version")
        if validated(int, version, "format_version") > FORMAT_VERSION:
            raise PolicyError(f"format version {version} needs a newer elevator-env")
        stored: Description = validated(Description, description)
        try:
            tensors = safetensors.numpy.load(data)
            weights = Weights(*(tensors[name] for name in Weights._fields))
        except (SafetensorError, KeyError) as error:
            raise PolicyError(f"{WEIGHTS_FILE} is damaged ({error})") from None
        _check_shapes(weights, len(stored.features), len(stored.context))
        row, context = (stored.features, LEARNED_FEATURES), (stored.context, CONTEXT_NAMES)
        weights = weights._replace(
            row=_by_name(weights.row, *row),
            linear=_by_name(weights.linear, *row),
            context=_by_name(weights.context, *context),
            idle=np.append(_by_name(weights.idle[:-1], *context), weights.idle[-1]),
        )
        return cls(replace(stored, features=LEARNED_FEATURES, context=CONTEXT_NAMES), weights)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self


def _read(file: Path) -> bytes:
    if not file.is_file():
        raise PolicyError(f"{file.parent}: no policy here ({file.name} is missing)")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise PolicyError(f"{file}: larger than {MAX_FILE_BYTES >> 20} MB")
    return file.read_bytes()


def _check_shapes(weights: Weights, features: int, context: int) -> None:
    first, second = weights.bias.size, weights.hidden_bias.size
    shapes = [(features, first), (context, first), (first,), (first, second)]
    shapes += [(second,), (second,), (features,), (context + 1,)]
    for name, tensor, shape in zip(weights._fields, weights, shapes, strict=True):
        if tensor.shape != shape:
            raise PolicyError(f"the weights {name!r} have the shape {tensor.shape}, not {shape}")
        if not np.isfinite(tensor).all():
            raise PolicyError(f"the weights {name!r} are not all finite")


def _by_name(
    rows: NDArray[np.float32], stored: tuple[str, ...], current: tuple[str, ...]
) -> NDArray[np.float32]:
    if unknown := set(stored) - set(current):
        raise PolicyError(f"this release has no feature {min(unknown)!r}")
    arranged = np.zeros((len(current), *rows.shape[1:]), np.float32)
    arranged[[current.index(name) for name in stored]] = rows
    return arranged
