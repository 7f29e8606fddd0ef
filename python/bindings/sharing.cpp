#include "sharing.hpp"

#include <exception>
#include <list>

#include "kiln/device/driver.hpp"
#include "kiln/device/side_stream.hpp"

namespace kiln::python {
namespace {

struct Shared {
  Vector vector;
  Side side;
  const void* memory;
  /// Expires with the last array that Kiln has handed out for this memory.
  std::weak_ptr<void> views;
  /// The memory is an array's own, which Python may go on using for as long as the vector lasts.
  bool is_adopted = false;

  bool is_over() const { return views.expired() && (!is_adopted || vector.is_last_handle()); }
};

struct Ordering : internal::SideStream {
  explicit Ordering(const Runtime& runtime) : SideStream(runtime.device()) {}
};

struct Calls {
  std::list<Shared> shared;
  /// Those that the present call is ordered with.
  std::vector<std::pair<Runtime, std::vector<void*>>> streams;
  int depth = 0;
};

// Never destroyed, since Python may have ended before it would be.
Calls& calls() {
  static auto& all = *new Calls;
  return all;
}

bool is_same(const Runtime& a, const Runtime& b) { return &a.jit() == &b.jit(); }

// Kiln's own stream keeps order with CUDA's default one, which is called 0 or 1, by itself.
bool needs_ordering(const Runtime& runtime, std::intptr_t stream) {
  const bool is_default = stream == 0 || stream == 1;
  return reinterpret_cast<void*>(stream) != runtime.device().stream() &&
         !(is_default && runtime.options().stream == nullptr);
}

void enter() {
  for (Shared& entry : calls().shared) {
    if (entry.side == Side::device) Crossing::order_streams(entry.vector.runtime());
    entry.vector.modify(entry.side);
  }
  calls().shared.remove_if([](const Shared& entry) { return entry.is_over(); });
}

void leave() {
  for (const Shared& entry : calls().shared) entry.vector.read(entry.side);
  for (const auto& [runtime, streams] : std::exchange(calls().streams, {})) {
    for (void* stream : streams) runtime.attached<Ordering>().fork(stream);
  }
  // A view that has ended during the call may have been written before that, which `enter` has noted.
  calls().shared.remove_if([](const Shared& entry) { return entry.is_over(); });
}

template <class Array>
Vector adopted(const Runtime& runtime, const VectorLike& values, const char* wanted) {
  Array array;
  if (!nb::try_cast(values, array, false)) {
    throw InputError("Expected a Vector, or a {}contiguous array of float64. Kiln copies nothing to make one.", wanted);
  }
  const Side side = side_of(runtime, array.device_type(), array.device_id());
  const auto size = static_cast<Size>(array.size());
  for (const Shared& entry : calls().shared) {
    const bool is_it = entry.memory == array.data() && entry.vector.size() == size;
    if (is_it && is_same(entry.vector.runtime(), runtime)) return entry.vector.share();
  }
  if (side == Side::device) Crossing::order_streams(runtime);
  Vector vector(runtime, size, "array");
  vector.adopt(std::shared_ptr<double[]>(const_cast<double*>(array.data()), [array](double*) {}), side);
  calls().shared.push_back({.vector = vector.share(), .side = side, .memory = array.data(), .is_adopted = true});
  return vector;
}

template <class Array>
Vector vector_of(const Runtime& runtime, const VectorLike& values, std::optional<Size> size, const char* wanted) {
  const bool is_vector = nb::isinstance<Vector>(values);
  Vector vector = is_vector ? nb::cast<const Vector&>(values).share() : adopted<Array>(runtime, values, wanted);
  if (!is_same(vector.runtime(), runtime)) throw InputError("This vector belongs to another runtime.");
  if (size && vector.size() != *size) {
    throw InputError("Expected {} entries on this rank, but the vector has {}.", *size, vector.size());
  }
  return vector;
}

template <class Framework>
nb::ndarray<Framework, double> view(const Vector& vector, Side side) {
  std::list<Shared>& shared = calls().shared;
  auto entry = std::ranges::find_if(shared, [&](const Shared& other) { return other.vector.shares_with(vector); });
  if (entry == shared.end()) {
    entry = shared.insert(entry, {vector.share(), side, vector.read(side).data()});
  } else if (entry->side != side) {
    throw InputError(
        "This vector's memory on the {} is in use as an array, and two such copies could not both be right. "
        "Delete that array, or take a copy, as by numpy(copy=True).",
        side == Side::host ? "GPU" : "host");
  }
  std::shared_ptr<void> token = entry->views.lock();
  if (!token) entry->views = token = std::make_shared<Vector>(vector.share());
  const nb::capsule owner(new std::shared_ptr<void>(token),
                          [](void* done) noexcept { delete static_cast<std::shared_ptr<void>*>(done); });
  const auto [type, id] = side == Side::host ? std::pair<int, int>(nb::device::cpu::value, 0) : dlpack_device(vector);
  return {const_cast<void*>(entry->memory),
          {static_cast<std::size_t>(vector.size())},
          owner,
          {},
          nb::dtype<double>(),
          type,
          id};
}

}  // namespace

Crossing::Crossing() {
  if (calls().depth == 0) enter();
  ++calls().depth;
}

Crossing::~Crossing() noexcept(false) {
  if (--calls().depth > 0) return;
  try {
    leave();
  } catch (const Error&) {
    // The first error is the one to tell.
    if (std::uncaught_exceptions() == 0) throw;
  }
}

void Crossing::order_streams(const Runtime& runtime) {
  if (std::ranges::any_of(calls().streams, [&](const auto& done) { return is_same(done.first, runtime); })) return;
  static const nb::handle current_streams =
      nb::object(nb::module_::import_("kiln.arrays").attr("current_streams")).release();
  std::vector<void*> streams;
  for (const auto stream : nb::cast<std::vector<std::intptr_t>>(current_streams(runtime.device().driver().ordinal))) {
    if (needs_ordering(runtime, stream))
      runtime.attached<Ordering>().join(streams.emplace_back(reinterpret_cast<void*>(stream)));
  }
  calls().streams.emplace_back(runtime, std::move(streams));
}

Vector input(const Runtime& runtime, const VectorLike& values, std::optional<Size> size) {
  return vector_of<nb::ndarray<const double, nb::c_contig>>(runtime, values, size, "");
}

Vector output(const Runtime& runtime, const VectorLike& values, std::optional<Size> size) {
  return vector_of<nb::ndarray<double, nb::c_contig>>(runtime, values, size, "writable, ");
}

Vector input(const Space& space, const VectorLike& values) {
  std::optional<Vector> vector;
  space.runtime().communicator().agree([&] { vector = input(space.runtime(), values, space.size()); });
  return std::move(vector).value();
}

Vector output(const Space& space, const VectorLike& values) {
  std::optional<Vector> vector;
  space.runtime().communicator().agree([&] { vector = output(space.runtime(), values, space.size()); });
  return std::move(vector).value();
}

bool overlap(const Vector& a, const Vector& b) {
  const auto address_of = [](const Vector& vector) {
    const std::list<Shared>& shared = calls().shared;
    const auto entry = std::ranges::find_if(shared, [&](const Shared& one) { return one.vector.shares_with(vector); });
    return entry == shared.end() ? 0 : reinterpret_cast<std::uintptr_t>(entry->memory);
  };
  const std::uintptr_t x = address_of(a), y = address_of(b);
  return a.shares_with(b) ||
         (x != 0 && y != 0 && x < y + b.size() * sizeof(double) && y < x + a.size() * sizeof(double));
}

Side side_of(const Runtime& runtime, int device_type, int device_id) {
  if (device_type == nb::device::cpu::value || device_type == nb::device::cuda_host::value) return Side::host;
  const bool is_cuda = device_type == nb::device::cuda::value || device_type == nb::device::cuda_managed::value;
  if (is_cuda && runtime.device().is_gpu() && device_id == runtime.device().driver().ordinal) return Side::device;
  throw InputError(
      "This array is on GPU {}, and the runtime is {}.", device_id,
      runtime.device().is_gpu() ? fmt::format("on CUDA's GPU {}", runtime.device().driver().ordinal) : "on the CPU");
}

NumpyArray<double> numpy_view(const Vector& vector) { return view<nb::numpy>(vector, Side::host); }

std::pair<int, int> dlpack_device(const Vector& vector) {
  const Device& device = vector.runtime().device();
  if (device.is_gpu()) return {nb::device::cuda::value, device.driver().ordinal};
  return {nb::device::cpu::value, 0};
}

nb::object dlpack_view(const Vector& vector, const nb::kwargs& options) {
  const Runtime& runtime = vector.runtime();
  const auto array = view<nb::array_api>(vector, runtime.device().is_gpu() ? Side::device : Side::host);
  // None is the default stream, and -1 says that the caller needs no ordering.
  const auto stream = nb::cast<std::optional<std::intptr_t>>(options.get("stream", nb::none())).value_or(1);
  if (runtime.device().is_gpu() && stream != -1 && needs_ordering(runtime, stream)) {
    runtime.attached<Ordering>().fork(reinterpret_cast<void*>(stream));
  }
  return nb::cast(array).attr("__dlpack__")(**options);
}

}  // namespace kiln::python
