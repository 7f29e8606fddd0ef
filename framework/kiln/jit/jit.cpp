#include "kiln/jit/jit.hpp"

#include <map>

#include "kiln/core/text.hpp"
#include "kiln/core/threads.hpp"
#include "kiln/device/driver.hpp"
#include "kiln/jit/builder.hpp"
#include "kiln/jit/loaders/function.hpp"
#include "kiln/jit/rust/rust_crate.hpp"

namespace kiln {

using internal::Compilation;
using internal::Compiler;
using internal::Digest;

struct Jit::State {
  Communicator ranks;
  Device device;
  Timers& timers;
  JitOptions options;
  std::map<std::string, std::unique_ptr<Compiler>> compilers;
  internal::Builder builder;  // Its threads use the compilers, so it must end before them.
  Communicator this_rank{MPI_COMM_SELF};
  std::map<Digest, Module> modules;

  // For the host if the architecture is empty.
  const Compiler& compiler(const std::string& architecture) {
    std::unique_ptr<Compiler>& known = compilers[architecture];
    if (known) return *known;
    const auto for_gpu = options.gpu_compiler == "clang" ? internal::clang_compiler : internal::nvrtc_compiler;
    known = architecture.empty() ? internal::host_compiler() : for_gpu(architecture);
    return *known;
  }

  // Collective over the group. Gets the binaries, but does not load them.
  std::vector<Compilation> build(const Communicator& group, std::span<const Source> sources,
                                 const std::string& architecture) {
    std::vector<Compilation> compilations;
    group.agree([&] {
      for (const Source& source : sources) compilations.push_back(builder.prepare(source, compiler(architecture)));
    });
    builder.build(group, compilations);
    return compilations;
  }

  std::vector<Module> compile(const Communicator& group, std::span<const Source> sources) {
    const Timers::Region region(timers, "jit");
    const std::vector<Compilation> compilations = build(group, sources, device.architecture());
    std::vector<Module> loaded;
    group.agree([&] {
      for (const Compilation& compilation : compilations) loaded.push_back(load(compilation));
    });
    return loaded;
  }

  Module load(const Compilation& compilation) {
    Module& module = modules[compilation.key];
    if (module) return module;
    const Source& source = compilation.unit.source();
    Module::Contents contents{
        .name = source.name, .binary = builder.binary(compilation), .kernel_names = source.kernels};
    for (const auto& function :
         device.is_gpu() ? internal::load_on_gpu(contents, device) : internal::load_on_host(contents, device)) {
      function->name = source.kernels[contents.kernels.size()];
      contents.kernels.emplace_back(function);
    }
    return module = Module(std::make_shared<const Module::Contents>(std::move(contents)));
  }

  Digest note_key(const std::string& key) const {
    return Digest::of({"note", device.name(), options.gpu_compiler, key});
  }
};

Jit::Jit(Communicator ranks, Device device, Log log, Timers& timers, const JitOptions& options)
    : state_(new State{std::move(ranks), std::move(device), timers, options, {}, {std::move(log), options}}) {
  std::string& name = state_->options.gpu_compiler;
  if (name.empty()) name = internal::environment("KILN_GPU_COMPILER", "nvrtc");
  state_->ranks.agree([&] {
    if (name == "nvrtc" || name == "clang") return;
    throw InputError("{} '{}' is unknown. {}", options.gpu_compiler.empty() ? "KILN_GPU_COMPILER:" : "The GPU compiler",
                     name, internal::suggest(name, {"nvrtc", "clang"}));
  });
}

Jit::~Jit() = default;

Module Jit::compile(const Source& source) { return state_->compile(state_->ranks, {&source, 1})[0]; }

std::vector<Module> Jit::compile_all(const std::vector<Source>& sources) {
  return state_->compile(state_->ranks, sources);
}

Module Jit::compile_alone(const Source& source) { return state_->compile(state_->this_rank, {&source, 1})[0]; }

Module Jit::compile_portable(const Source& source) {
  Module module = compile(source);
  if (!state_->options.also_compile_for.empty()) precompile({source}, state_->options.also_compile_for);
  return module;
}

bool Jit::should_look_ahead() const {
  constexpr int least_threads = 4;
  return state_->ranks.any(counts().compiled > 0) && state_->ranks.min(internal::host_threads()) >= least_threads;
}

void Jit::start(const std::vector<Source>& sources) {
  if (state_->ranks.rank() != 0) return;
  const Timers::Region region(state_->timers, "jit");
  // A source that cannot be read is reported, on all ranks, if it is really asked for.
  static_cast<void>(internal::attempt([&] {
    for (const Source& source : sources)
      state_->builder.start(state_->builder.prepare(source, state_->compiler(state_->device.architecture())));
    return true;
  }));
}

Outcome<Module> Jit::try_compile(const Source& source) {
  return internal::attempt([&] { return compile(source); });
}

Outcome<Module> Jit::try_compile_alone(const Source& source) {
  return internal::attempt([&] { return compile_alone(source); });
}

std::vector<Binary> Jit::precompile(const std::vector<Source>& sources, const std::string& architecture) {
  const Timers::Region region(state_->timers, "jit");
  if (architecture.empty() || architecture != state_->device.architecture()) GpuLimits::of(architecture);
  std::vector<Binary> binaries;
  for (const Compilation& compilation : state_->build(state_->ranks, sources, architecture))
    binaries.push_back(state_->builder.binary(compilation));
  return binaries;
}

bool Jit::can_compile_for_gpu() const {
  return static_cast<bool>(
      internal::attempt([&] { return state_->compiler("sm_90").tools(internal::Unit(Source{})); }));
}

LinkedCode Jit::build_rust(const std::string& crate_folder) {
  using Target = internal::RustCrate::Target;
  const Timers::Region region(state_->timers, "jit");
  const auto build_for = [&](const Communicator& group, Target target) {
    internal::Artifact artifact;
    state_->ranks.agree([&] {
      if (group.rank() == 0) artifact = internal::RustCrate(crate_folder).build(target, state_->builder.cache());
    });
    return state_->builder.broadcast(group, std::move(artifact), 0);
  };
  // Host code is built for the native CPU, so each kind of CPU has its own build. MPI wants a colour of 31 bits.
  const int kind_of_cpu = static_cast<int>(std::hash<std::string>()(internal::cpu_identity()) >> 33);
  const bool needs_ptx = state_->device.is_gpu() || !state_->options.also_compile_for.empty();
  return {build_for(state_->ranks.split(kind_of_cpu), Target::host),
          needs_ptx ? build_for(state_->ranks, Target::gpu) : ""};
}

std::string Jit::key(const Source& source) const {
  return state_->builder.prepare(source, state_->compiler(state_->device.architecture())).key.text();
}

std::optional<std::string> Jit::recall(const std::string& key) const {
  const Communicator& ranks = state_->ranks;
  const std::optional<std::string> note =
      ranks.rank() == 0 ? state_->builder.cache().read(state_->note_key(key)) : std::nullopt;
  if (!ranks.any(note.has_value())) return std::nullopt;
  std::string text = note.value_or("");
  ranks.broadcast(text);
  return text;
}

void Jit::remember(const std::string& key, const std::string& text) {
  internal::Builder& builder = state_->builder;
  if (state_->ranks.rank() == 0) builder.report_cache_failure(builder.cache().write(state_->note_key(key), text));
}

void Jit::reset_counts() { state_->builder.reset_counts(); }

Jit::Counts Jit::counts() const { return state_->builder.counts(); }

const std::string& Jit::gpu_compiler() const { return state_->options.gpu_compiler; }

std::string Jit::cache_folder() const { return state_->builder.cache().folder(); }

}  // namespace kiln
