// Errors, the log, Ctrl-C, and Runtime.
#include "bindings.hpp"
#include "kiln/core/version.hpp"
#include "kiln/driver/commands/launch.hpp"
#include "kiln/runtime/transport/nccl_library.hpp"

namespace kiln::python {
namespace {

// What a signal's handler has raised, while the C++ code unwinds.
std::optional<nb::python_error> raised;

bool is_interrupted() {
  // Other threads get a turn, such as the one that sends a notebook its output.
  {
    const nb::gil_scoped_release pause;
  }
  if (PyErr_CheckSignals() != 0) raised.emplace();
  return raised.has_value();
}

void write_to_logger(Log::Level level, const std::string& line) {
  const nb::object logger = nb::module_::import_("logging").attr("getLogger")("kiln");
  const nb::object text = nb::bytes(line.data(), line.size()).attr("decode")("utf-8", "replace");
  try {
    if (level == Log::Level::progress) {
      logger.attr("info")(text);
    } else {
      logger.attr("warning")("%s: %s", level == Log::Level::notice ? "notice" : "warning", text);
    }
  } catch (nb::python_error& error) {
    // Ctrl-C may strike here too, and only the first rank logs. So it must wait until all can stop.
    raised.emplace(std::move(error));
  }
}

void translate_interruption(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Interrupted&) {
    raised ? raised->restore() : PyErr_SetNone(PyExc_KeyboardInterrupt);
    raised.reset();
  }
}

void abort_other_ranks() {
  int has_started = 0, has_ended = 0, ranks = 1;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  if (has_started != 0 && has_ended == 0) MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > 1) MPI_Abort(MPI_COMM_WORLD, 1);
}

}  // namespace

RuntimeOptions runtime_options(const std::string& backend, nb::handle communicator) {
  internal::prefer_nccl_for_halos();
  RuntimeOptions options{.backend = enumerator<Backend>(backend, {"auto", "cpu", "cuda"}),
                         .log = Log(write_to_logger),
                         .is_interrupted = is_interrupted};
  if (communicator.is_none()) {
    internal::require_whole_world(Communicator());
    return options;
  }
  if (!nb::hasattr(communicator, "py2f") || !nb::hasattr(communicator, "Allreduce")) {
    throw InputError("Expected a communicator of mpi4py's.");
  }
  int has_started = 0;
  MPI_Initialized(&has_started);
  if (has_started == 0)
    throw InputError("mpi4py has not started the MPI that Kiln was built with. Build both on one MPI.");
  options.communicator = MPI_Comm_f2c(nb::cast<MPI_Fint>(communicator.attr("py2f")()));
  if (options.communicator == MPI_COMM_NULL) throw InputError("This rank is not in the communicator.");
  return options;
}

void bind_runtime(nb::module_& module) {
  // The last to be made is tried first.
  const nb::exception<Error> error(module, "Error", PyExc_RuntimeError);
  const nb::exception<InputError> input_error(module, "InputError", error);
  const nb::exception<SolveError> solve_error(module, "SolveError", error);
  nb::register_exception_translator(translate_interruption);
  module.def("version", version);
  module.def("abort_other_ranks", abort_other_ranks);

  nb::class_<Runtime>(module, "Runtime", "The ranks, the device and the compiler that everything else works with.")
      .def(
          "__init__",
          [](Runtime* self, const std::string& backend, nb::handle communicator, bool reproducible,
             std::intptr_t stream) {
            RuntimeOptions options = runtime_options(backend, communicator);
            options.reproducible = reproducible;
            options.stream = reinterpret_cast<void*>(stream);
            new (self) Runtime(options);
          },
          "backend"_a = "auto", nb::kw_only(), "communicator"_a = nb::none(), "reproducible"_a = false, "stream"_a = 0,
          "Collective. `communicator` is one of mpi4py's, and `stream` the address of a CUDA stream to work on.")
      .def_prop_ro("backend", [](const Runtime& self) { return to_string(self.device().backend()); })
      .def_prop_ro("device", [](const Runtime& self) { return self.device().name(); })
      .def_prop_ro("rank", [](const Runtime& self) { return self.communicator().rank(); })
      .def_prop_ro("ranks", [](const Runtime& self) { return self.communicator().size(); })
      .def_prop_ro("stream",
                   [](const Runtime& self) { return reinterpret_cast<std::intptr_t>(self.device().stream()); })
      .def_prop_ro("peak_bytes", [](const Runtime& self) { return self.device().peak_bytes(); })
      .def("synchronize", [](const Runtime& self) { self.device().synchronize(); }, "Waits for all queued work.");
}

}  // namespace kiln::python
