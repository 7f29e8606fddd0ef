// Vectors whose memory Python can also reach. Kiln cannot see writes to such memory, so each call from Python takes it
// for changed, and leaves it up to date.
#pragma once

#include "bindings.hpp"
#include "kiln/space/space.hpp"

namespace kiln::python {

/// A Vector or an array, as an argument.
class VectorLike : public nb::object {
  static bool is_one(PyObject* candidate) { return PyObject_HasAttrString(candidate, "__dlpack_device__") != 0; }
  NB_OBJECT_DEFAULT(VectorLike, object, "kiln.arrays.VectorLike", is_one)
};

/// Lasts for each call from Python that may touch a vector.
class Crossing {
 public:
  Crossing();
  ~Crossing() noexcept(false);
  Crossing(const Crossing&) = delete;
  Crossing& operator=(const Crossing&) = delete;

  /// Orders this call's work on the GPU between what CuPy and PyTorch have queued and what they will queue.
  static void order_streams(const Runtime& runtime);
};
inline constexpr nb::call_guard<Crossing> crossing{};

/// The Vector itself, or one that works in the array's memory for as long as any handle to it lasts. It must have the
/// size, if one is given. These need a Crossing.
Vector input(const Runtime& runtime, const VectorLike& values, std::optional<Size> size = {});
Vector output(const Runtime& runtime, const VectorLike& values, std::optional<Size> size = {});
/// Collective: all ranks refuse what one of them does.
Vector input(const Space& space, const VectorLike& values);
Vector output(const Space& space, const VectorLike& values);

/// Whether they have memory in common, as two slices of an array may.
bool overlap(const Vector& a, const Vector& b);

/// On which side of the runtime an array lies. One on another GPU is an error.
Side side_of(const Runtime& runtime, int device_type, int device_id);

/// The vector's memory on the host.
NumpyArray<double> numpy_view(const Vector& vector);
/// The same where the kernels run, as __dlpack__ gives it.
nb::object dlpack_view(const Vector& vector, const nb::kwargs& options);
std::pair<int, int> dlpack_device(const Vector& vector);

}  // namespace kiln::python
