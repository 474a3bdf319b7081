"""A dispatcher as a lift engineer might sketch it."""

from dataclasses import dataclass

from elevator_engine import DispatchStrategy, RankContext


@dataclass
class QueueFirst(DispatchStrategy):
    """The car that gets there soonest, favouring long queues and sparing full cars."""

    seconds_per_waiting_rider: float = 1.0
    seconds_per_full_load: float = 10.0
    share_of_wait: float = 0.1

    def rank(self, ctx: RankContext) -> float:
        car = ctx.world.elevator(ctx.car)
        flight = abs(ctx.car_position - ctx.stop_position) / car.max_speed
        load = car.current_load / car.weight_capacity
        queue = ctx.manifest.waiting_count_at(ctx.stop)
        waited = ctx.manifest.longest_wait_at(ctx.stop) * ctx.question.sim.dt
        return (
            flight
            + self.seconds_per_full_load * load
            - self.seconds_per_waiting_rider * queue
            - self.share_of_wait * waited
        )
