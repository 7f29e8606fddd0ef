"""These also run on 3 ranks."""

import numpy as np
import pytest
from problems import drift

import kiln

POINT, POINTS = [0.41, 0.37], np.array([[0.1, 0.2], [0.5, 0.5], [0.9, 0.95], [0.52, 0.49]])


def objective_of(kind, p):
    """The objective, and its value at a solution."""
    if kind == "points":
        weights = np.arange(8.0).reshape(4, 2)
        slope = kiln.evaluate_transposed(p.space, weights, POINTS, gradients=True)
        return kiln.Objective.dot(slope), lambda u: np.sum(weights * kiln.evaluate(p.space, u, POINTS, gradients=True))
    if kind == "at":
        return kiln.Objective.at(p.quantity, POINT), lambda u: p.quantity.at(POINT, u)
    return getattr(kiln.Objective, kind)(p.quantity), getattr(p.quantity, kind)


@pytest.mark.parametrize("kind", ["integral", "l2_norm", "at", "points"])
def test_gradients_agree_with_central_differences(runtime, kind):
    p = drift(runtime)
    solver, u = kiln.Solver(p.f, p.fixed, tolerance=1e-13), p.space.vector()
    objective, value_at = objective_of(kind, p)
    solver.solve(u)
    gradient = solver.gradient(objective, u)
    fields = [(p.form, "wind", 1), (p.form, "cubic", 0), (p.inflow, "height", 0)]
    fields += [] if kind == "points" else [(p.flux, "scale", 0)]
    slopes = [gradient.by(*field) for field in fields]
    direction = np.sin(7.0 * p.lower.node_ids())
    along = kiln.dot(gradient.by(p.k), direction)

    def difference(move, step=1e-4):
        values = []
        for change in (step, -2 * step):
            move(change)
            solver.solve(u)
            values.append(value_at(u))
        move(step)
        return pytest.approx((values[0] - values[1]) / (2 * step), rel=1e-6)

    for (function, name, entry), slope in zip(fields, slopes, strict=True):

        def move(change, function=function, name=name, entry=entry):
            values = np.ravel(function.get(name))
            values[entry] += change
            function.set(**{name: values})

        assert slope == difference(move), name
    assert along == difference(lambda change: np.add(p.k, change * direction, out=p.k))


def test_the_transpose_is_one(runtime):
    p = drift(runtime)
    u, x, y = (p.space.vector(np.sin(n * p.space.node_ids() + 1.0)) for n in (1, 2, 3))
    jacobian, jx, jty = p.f.jacobian(u), p.space.vector(), p.space.vector()
    transposed = jacobian.transposed()
    for _ in range(2):
        jacobian.apply(x, jx)
        transposed.apply(y, jty)
        assert kiln.dot(y, jx) == pytest.approx(kiln.dot(jty, x), rel=1e-12)
        assert kiln.dot(p.f.transposed_derivative(u, y), x) == pytest.approx(kiln.dot(y, jx), rel=1e-12)
        # It must follow all of these.
        u.numpy()[:] *= 2
        jacobian.linearize_at(u)
        p.form.set(cubic=3)
        p.k += 1


def test_all_ranks_refuse_one_ranks_wrong_array(runtime):
    p = drift(runtime)
    with pytest.raises(kiln.InputError, match="entries on this rank"):
        kiln.Solver(p.f, p.fixed).solve(np.zeros(p.space.size + (runtime.rank == runtime.ranks - 1)))


def test_decks_run_on_any_communicator(runtime, tmp_path):
    MPI = pytest.importorskip("mpi4py.MPI")

    world = MPI.COMM_WORLD
    part = world.Split(world.rank % 2)
    deck = {
        "app": "heat",
        "mesh": {"box": {"elements": [3, 2]}},
        "degree": 2,
        "materials": {"all": {"conductivity": 1, "source": 1 + world.rank % 2}},
        "boundaries": {"xmin": {"temperature": 0}},
        "report": {"mean": {"integral": "T"}},
    }
    run = kiln.run(deck, communicator=part, output=part.bcast(tmp_path / "part"), backend=runtime.backend)
    assert run.summary["ranks"] == part.size and run.report["mean"] == pytest.approx((1 + world.rank % 2) / 3)
    assert run.result().fields["T"].max() == pytest.approx((1 + world.rank % 2) / 2)
    assert kiln.Runtime(runtime.backend, communicator=MPI.COMM_SELF).ranks == 1
