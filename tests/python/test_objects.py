import gc

import numpy as np
import pytest
from problems import drift

import kiln

SCALE = """
template <class T>
KILN_KERNEL void scale(long n, T factor, T* x) {
  for (long i : kiln::points(n)) x[i] = factor * x[i] + SHIFT;
}"""


def scaler(runtime):
    return kiln.Module(runtime, SCALE, ["scale<double>", "scale<float>"], defines={"SHIFT": "1"})


def test_a_view_is_never_stale(runtime):
    space = drift(runtime).space
    vector = space.vector()
    view = np.asarray(vector)
    for value in (1.0, 2.0):
        view[:] = value
        assert kiln.norm(vector) == pytest.approx(value * np.sqrt(space.size))
        kiln.axpby(2, vector.copy(), 1, vector)
        assert np.all(view == 3 * value)
    view[0] = -7
    del view
    assert vector.numpy(copy=True)[0] == -7
    kept = vector.numpy()
    del vector, space
    gc.collect()
    assert kept[0] == -7


def test_without_a_view_nothing_moves(runtime):
    vector = drift(runtime).space.vector()
    vector.numpy()[:] = 1
    kiln.norm(vector)
    before = vector.transfers
    for _ in range(3):
        kiln.axpby(1, vector.copy(), 1, vector)
    assert vector.transfers == before


def test_arrays_serve_as_vectors_and_known_fields(runtime):
    p = drift(runtime)
    u, first, second = p.space.coordinates()[0].copy(), np.empty(p.space.size), np.empty(p.space.size)
    p.form.set(wind=[0, 0], cubic=0, source=0)
    p.k[:] = 0
    jacobian = p.f.jacobian(0 * u, tangent="stored")
    u.flags.writeable = False
    jacobian.apply(u, first)
    p.k[:] = 1
    jacobian.apply(u, second)
    # The energy of u = x is the conductivity.
    assert [u @ first, u @ second] == pytest.approx([1, np.e])


def test_arrays_that_would_need_a_copy_are_refused(runtime):
    p = drift(runtime)
    u, locked = np.zeros(p.space.size), np.zeros(p.space.size)
    locked.flags.writeable = False
    for wrong in (u.astype(np.float32), np.zeros(2 * p.space.size)[::2], locked):
        with pytest.raises(kiln.InputError, match="contiguous array of float64"):
            p.f.apply(u, wrong)
    with pytest.raises(kiln.InputError, match="entries"):
        p.f.apply(u, np.zeros(3))
    both = np.zeros(u.size + 3)
    for x, y in [(u, u), (both[3:], both[:-3])]:
        with pytest.raises(kiln.InputError, match="different vectors"):
            p.f.apply_add(x, y)
    with pytest.raises(kiln.InputError, match="known fields"):
        p.f.apply(u, p.k)
    with pytest.raises(kiln.InputError, match="another runtime"):
        p.f.apply(u, drift(kiln.Runtime("cpu")).space.vector())


def test_what_has_no_derivative_is_refused(runtime, caplog):
    p = drift(runtime)
    solver, u = kiln.Solver(p.f, p.fixed), p.space.vector()
    solver.solve(u)
    gradient = solver.gradient(kiln.Objective.dot(u), u)
    for arguments, message in [
        ((p.flux, "scale"), "not in the operator"),
        ((p.form, "unused"), "needs a double"),
        ((p.form, "wind", 2), "no entry 2"),
        ((p.form, "wynd"), "Did you mean 'wind'"),
        ((p.k.copy(),), "not that of any"),
    ]:
        with pytest.raises(kiln.InputError, match=message):
            gradient.by(*arguments)
    assert "may be wrong" not in caplog.text
    p.form.set(source=1.001)
    solver.gradient(kiln.Objective.dot(u), u)
    assert "u does not solve the equations" in caplog.text


def test_scipy_solves_with_a_jacobian(runtime):
    linalg = pytest.importorskip("scipy.sparse.linalg")
    import kiln.scipy

    p = drift(runtime)
    random = np.random.default_rng(22)
    u, x = random.random(p.space.size), random.random(p.space.size)
    jacobian = p.f.jacobian(u, constraints=p.fixed)
    matrix, operator = kiln.scipy.matrix(jacobian), kiln.scipy.operator(jacobian)
    assert operator @ x == pytest.approx(matrix @ x) and operator.T @ x == pytest.approx(matrix.T @ x)
    assert abs(kiln.scipy.matrix(jacobian.transposed()) - matrix.T).max() < 1e-12
    assert jacobian.transposed().diagonal().numpy() == pytest.approx(matrix.diagonal())

    # Newton's method by SciPy ends where Kiln's does.
    ours, residual = p.space.vector(), np.empty_like(u)
    kiln.Solver(p.f, p.fixed).solve(ours)
    p.fixed.impose(u)
    for _ in range(6):
        p.f.apply(u, residual)
        residual[p.fixed.fixed()] = 0
        jacobian.linearize_at(u)
        u -= linalg.spsolve(kiln.scipy.matrix(jacobian), residual)
    assert u == pytest.approx(ours.numpy(), abs=1e-8)


def test_steps_and_result_files(runtime, tmp_path):
    p = drift(runtime)
    p.form.set(cubic=0, source=3)
    p.k[:] = 0
    u = p.space.vector()
    kiln.ImplicitStepper(p.f).advance(u, 0, 0.5)
    kiln.ResultWriter(p.space).write(tmp_path / "u.vtkhdf", {"u": u, "place": p.space.coordinates()})
    result = kiln.ResultFile(tmp_path / "u.vtkhdf")
    assert result.fields["u"] == pytest.approx(1.5) and result.fields["place"] == pytest.approx(result.points)


def test_a_kernel_of_ones_own(runtime):
    module, vector = scaler(runtime), drift(runtime).space.vector()
    view = vector.numpy()
    view[:] = 2
    module.kernel("scale<double>").launch_over(len(vector), len(vector), 3.0, vector)
    assert np.all(view == 7)
    with pytest.raises(kiln.Error, match="scale<float>"):
        module.kernel("shift")
    with pytest.raises(kiln.InputError):
        module.kernel("scale<float>").launch_over(1, 1, 3.0, vector)
    with pytest.raises(kiln.InputError, match="nonsense"):
        kiln.Module(runtime, "nonsense;", [])

    x = np.arange(5, dtype=np.float32)
    if runtime.backend == "cpu":
        module.kernel("scale<float>").launch(2, 1, x.size, np.float32(2), x)
        assert x.tolist() == [1, 3, 5, 7, 9]
    else:
        with pytest.raises(kiln.InputError, match="cannot reach an array on the host"):
            module.kernel("scale<float>").launch_over(x.size, x.size, np.float32(2), x)


class Cupy:
    def __init__(self):
        self.library = pytest.importorskip("cupy")
        self.side_stream = lambda: self.library.cuda.Stream(non_blocking=True)

    def array(self, values):
        return self.library.asarray(values)

    def address(self, array):
        return array.data.ptr


class Torch:
    def __init__(self):
        self.library = pytest.importorskip("torch")
        self.side_stream = lambda: self.library.cuda.stream(self.library.cuda.Stream())

    def array(self, values):
        return self.library.as_tensor(values, device="cuda")

    def address(self, array):
        return array.data_ptr()


@pytest.mark.parametrize("kind", [Cupy, Torch])
def test_gpu_arrays_are_shared_in_the_order_of_their_stream(gpu, kind):
    other, p = kind(), drift(gpu, (300, 300))
    p.form.set(wind=[0, 0], cubic=0, source=0)
    p.k[:] = 0
    jacobian, kernel = p.f.jacobian(p.space.vector()), scaler(gpu).kernel("scale<double>")
    vector = p.space.vector()
    with other.side_stream():
        place, slow = other.array(p.space.coordinates()[0].copy()), other.array(np.ones((3000, 3000)))
        x, y, view = 0 * place, 0 * place, other.library.from_dlpack(vector)
        for n in range(1, 5):
            # Kiln must wait for this, and the library for Kiln.
            x[:] = place * (n * (slow @ slow)[0, 0] / 3000)
            jacobian.apply(x, y)
            kernel.launch_over(len(x), len(x), 2.0, x)
            jacobian.apply(x, vector)
            assert [float(place @ y), float(place @ view)] == pytest.approx([n, 2 * n])
    assert other.address(other.library.from_dlpack(p.space.vector(x))) == other.address(x)
    assert vector.transfers == (0, 0)
    with pytest.raises(kiln.InputError, match="in use as an array"):
        vector.numpy()
    assert vector.numpy(copy=True) @ p.space.coordinates()[0] == pytest.approx(8)
