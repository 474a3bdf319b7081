from elevator_engine import ElevatorConfig, SimulationBuilder
from elevator_engine.kernels.basics import riders_in
from elevator_engine.strategies.rollouts import model_of


def test_a_model_holds_a_rider_stranded_at_a_stop_that_has_left_the_line():
    builder = SimulationBuilder().ticks_per_second(10).elevator(ElevatorConfig())
    for floor in range(4):
        builder.stop(floor, f"Floor {floor}", 4.0 * floor)
    sim = builder.build()
    for _ in range(40):
        sim.spawn_rider_by_stop_id(0, 1)
    assert sim.run_until_quiet()
    rider = sim.spawn_rider_by_stop_id(3, 0)
    sim.remove_stop_from_line(sim.stop_entity(3), sim.all_lines()[0])
    model = model_of(sim.state, 0, 1)
    halls = [hall for landing in model.halls[0] for hall in landing]
    assert [row.id for hall in halls for row in riders_in(model, hall.riders)] == [rider]
