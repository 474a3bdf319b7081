"""The scorer and its critic, as a MaskablePPO policy."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from elevator_agents.kernels.scorer import OVERDUE_WEIGHT, Weights
from elevator_agents.policy import LEARNED_FEATURES
from elevator_env.layout import CONTEXT_NAMES, FEATURE_NAMES, Layout

_FIRST_GUESS = {"unclaimed": 2.0, "soonest": 4.0, "default": 3.5, "flight": -1.5}
"""The linear term starts as "take the nearest unclaimed call, or else carry on"."""
_FIRST_GUESS_ADVISED = {
    "advised": 3.5,
    "unclaimed": 1.0,
    "soonest": 0.5,
    "default": 1.0,
    "flight": -1.0,
}
_FIRST_IDLE_SCORE = 3.5
_ILLEGAL = -1e4
_FLEET = CONTEXT_NAMES.index("fleet")
_DEFAULT = FEATURE_NAMES.index("default")


class Packed(NamedTuple):
    """Observations without their padding and illegal rows, which are most of them."""

    contexts: Tensor
    """By described car, like `summaries`."""
    summaries: Tensor
    """The default stop's row and the sum of all rows, for the critic."""
    rows: Tensor
    car: Tensor
    """Whose each row is."""
    stop: Tensor

    @classmethod
    def of(cls, observations: Tensor, layout: Layout) -> Self:
        contexts = observations[:, layout.blocks["context"]].reshape(-1, len(CONTEXT_NAMES))
        shape = layout.max_stops, len(FEATURE_NAMES)
        features = observations[:, layout.blocks["features"]].reshape(len(contexts), *shape)
        car, stop = features[:, :, 0].nonzero(as_tuple=True)
        rows = features[car, stop]
        default = rows.new_zeros(len(contexts), rows.shape[1])
        default.index_add_(0, car, rows * rows[:, _DEFAULT, None])
        total = features.sum(dim=1) * (0.3 * contexts[:, _FLEET, None])
        return cls(contexts.clone(), torch.cat([default, total], dim=1), rows, car, stop)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        cars = len(parts[0].contexts)
        shifted = [part._replace(car=part.car + n * cars) for n, part in enumerate(parts)]
        return cls(*map(torch.cat, zip(*shifted, strict=True)))


class Scorer(nn.Module):
    """The torch twin of `kernels.scorer`."""

    def __init__(self, hidden: tuple[int, int], guess: Mapping[str, float]) -> None:
        """The linear term starts as `guess`."""
        super().__init__()
        self.row = nn.Linear(len(LEARNED_FEATURES), hidden[0], bias=False)
        self.context = nn.Linear(len(CONTEXT_NAMES), hidden[0])
        self.hidden = nn.Linear(*hidden)
        self.output = nn.Parameter(torch.randn(hidden[1]) * 0.05)
        self.linear = nn.Parameter(torch.tensor([guess.get(n, 0.0) for n in LEARNED_FEATURES]))
        self.idle = nn.Parameter(
            torch.tensor(
                [0.0] * len(CONTEXT_NAMES) + [0.0 if "advised" in guess else _FIRST_IDLE_SCORE]
            )
        )

    def learned(self, shared: Tensor, rows: Tensor) -> Tensor:
        """The learned part of each row's score, given its context's share of the first layer."""
        inputs = rows[:, :-1]
        second: Tensor = self.hidden(torch.addmm(shared, inputs, self.row.weight.T).relu_())
        return second.relu_() @ self.output + inputs @ self.linear

    def forward(self, packed: Packed, stops: int, may_pass: bool) -> Tensor:
        """Scores by car and stop."""
        contexts, _, rows, car, stop = packed
        shared = self.context(contexts).index_select(0, car)
        scores = self.learned(shared, rows) + OVERDUE_WEIGHT * rows[:, -1]
        logits = rows.new_full((len(contexts), stops), _ILLEGAL).index_put((car, stop), scores)
        if not may_pass:
            return logits
        return torch.cat([logits, (contexts @ self.idle[:-1] + self.idle[-1])[:, None]], dim=1)

    def tensors(self) -> list[Tensor]:
        """In the order of `Weights`."""
        first = [self.row.weight.T, self.context.weight.T, self.context.bias]
        return [*first, self.hidden.weight.T, self.hidden.bias, self.output, self.linear, self.idle]

    def export(self) -> Weights:
        return Weights(*(tensor.detach().cpu().numpy().copy() for tensor in self.tensors()))


class Critic(nn.Module):
    """Values a group per car, from the context and a summary of the rows."""

    def __init__(self, width: int) -> None:
        super().__init__()
        inputs = len(CONTEXT_NAMES) + 2 * len(FEATURE_NAMES)
        layers = nn.Linear(inputs, width), nn.SiLU(), nn.Linear(width, width // 2), nn.SiLU()
        self.layers = nn.Sequential(*layers, nn.Linear(width // 2, 1))

    def forward(self, packed: Packed) -> Tensor:
        values: Tensor = self.layers(torch.cat([packed.contexts, packed.summaries], dim=1))
        return values * (packed.contexts[:, _FLEET, None] > 0)


class Choices:
    """One categorical distribution for each described car, from a single log-softmax."""

    def __init__(self, logits: Tensor) -> None:
        self.log_probs = logits.log_softmax(dim=-1)

    def get_actions(self, deterministic: bool = False) -> Tensor:
        if deterministic:
            return self.log_probs.argmax(dim=-1).squeeze(1)
        noise = torch.rand_like(self.log_probs).clamp_(min=1e-20).log_().neg_().log_()
        return (self.log_probs - noise).argmax(dim=-1).squeeze(1)

    def log_prob(self, actions: Tensor) -> Tensor:
        chosen = actions.long().view(*self.log_probs.shape[:2], 1)
        return self.log_probs.gather(2, chosen).sum(dim=(1, 2))

    def entropy(self) -> Tensor:
        return -(self.log_probs.exp() * self.log_probs).sum(dim=(1, 2))


class ScorerPolicy(MaskableActorCriticPolicy):
    """It reads legality from the feature rows, which agree with the masks."""

    def __init__(
        self, *args: Any, layout: Layout, hidden: tuple[int, int], advice: bool, **kwargs: Any
    ) -> None:
        self.layout, self.hidden, self.advice = layout, hidden, advice
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        guess = _FIRST_GUESS_ADVISED if self.advice else _FIRST_GUESS
        self.scorer, self.critic = Scorer(self.hidden, guess), Critic(2 * self.hidden[0])
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def _choices(self, packed: Packed) -> Choices:
        layout = self.layout
        logits = self.scorer(packed, layout.max_stops, layout.view == "dispatch")
        return Choices(logits.view(-1, layout.described_cars, layout.choices))

    def _values(self, packed: Packed) -> Tensor:
        values: Tensor = self.critic(packed)
        if self.layout.view == "decision":
            return values / packed.contexts[:, _FLEET, None].clamp(min=1e-3)
        return values.view(-1, self.layout.described_cars).sum(dim=1, keepdim=True)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Leaves what it saw in `seen`, for the rollout buffer to keep."""
        self.seen = packed = Packed.of(obs, self.layout)
        choices = self._choices(packed)
        actions = choices.get_actions(deterministic)
        shape = (len(obs), *(self.action_space.shape or ()))
        return actions.view(shape), self._values(packed), choices.log_prob(actions)

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """`obs` is already `Packed`."""
        choices = self._choices(obs)
        return self._values(obs), choices.log_prob(actions), choices.entropy()

    def predict_values(self, obs: Any) -> Tensor:
        return self._values(Packed.of(obs, self.layout))

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        return self._choices(Packed.of(obs, self.layout))
