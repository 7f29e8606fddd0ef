#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/comm/communicator.hpp"
#include "kiln/core/log.hpp"
#include "kiln/core/timers.hpp"
#include "kiln/device/device.hpp"
#include "kiln/jit/module.hpp"
#include "kiln/jit/source.hpp"

namespace kiln {

struct JitOptions {
  /// Empty: $KILN_CACHE_DIR, else kiln in $XDG_CACHE_HOME or ~/.cache.
  std::string cache_folder;
  /// Where each source is written with its headers and options. Empty: $KILN_DUMP_DIR, else nowhere.
  std::string dump_folder;
  /// The architecture for which compile_portable also fills the cache.
  std::string also_compile_for;
  /// "nvrtc" or "clang". Empty: $KILN_GPU_COMPILER, else NVRTC.
  std::string gpu_compiler;
};

/// Turns sources into loaded kernels, by way of a cache on disk that is keyed on their content.
class Jit {
 public:
  /// Distinct sources so far, over all ranks. One that is asked for again comes from memory and is not counted.
  struct Counts {
    Size compiled = 0, cached = 0;
  };

  /// The time goes to the region "jit" of the timers, which must outlive this.
  Jit(Communicator ranks, Device device, Log log, Timers& timers, const JitOptions& options = {});
  ~Jit();

  /// Collective. One rank compiles or reads the cache, and the others receive. Ranks may ask for different sources.
  /// If any does not compile, all ranks throw an InputError with the compiler's message.
  Module compile(const Source& source);
  /// Collective. Compiles side by side. Ranks may ask for different numbers of sources.
  template <class = void>  // A template, so that g++ takes compile({.text = ...}) for the form above.
  std::vector<Module> compile(const std::vector<Source>& sources) {
    return compile_all(sources);
  }
  /// For a kernel that only this rank needs: not collective.
  Module compile_alone(const Source& source);
  /// Collective. As compile, for a source that is the same on every target: it is also precompiled for the
  /// architecture `also_compile_for`, if there is one.
  Module compile_portable(const Source& source);

  /// Internal: whether it pays to work sources out early: there are cores to spare, and the cache has lacked a kernel.
  /// Collective.
  bool should_look_ahead() const;
  /// Internal: begins to compile, on rank 0's spare cores, what is likely to be asked for soon. Not collective.
  void start(const std::vector<Source>& sources);

  Outcome<Module> try_compile(const Source& source);
  template <class = void>
  Outcome<std::vector<Module>> try_compile(const std::vector<Source>& sources) {
    return internal::attempt([&] { return compile_all(sources); });
  }
  Outcome<Module> try_compile_alone(const Source& source);

  /// Collective. Fills the cache for a GPU architecture such as "sm_90", as a run on it would. Needs no GPU.
  std::vector<Binary> precompile(const std::vector<Source>& sources, const std::string& architecture);
  /// Whether precompile can work here: Kiln was built with CUDA, and the GPU compiler is found.
  bool can_compile_for_gpu() const;

  /// Collective. Builds a `no_std` Cargo crate for the host, and for a GPU if this runs on one or compiles for one.
  LinkedCode build_rust(const std::string& crate_folder);

  /// 32 hexadecimal digits that cover the text, included files, defines, flags, compiler and this rank's target.
  std::string key(const Source& source) const;

  /// Collective. Short notes that are kept in the cache for this kind of card, such as the result of tuning. Rank 0's
  /// key, text and card count.
  std::optional<std::string> recall(const std::string& key) const;
  void remember(const std::string& key, const std::string& text);

  Counts counts() const;
  /// Internal.
  void reset_counts();
  /// "nvrtc" or "clang"
  const std::string& gpu_compiler() const;
  std::string cache_folder() const;

 private:
  std::vector<Module> compile_all(const std::vector<Source>& sources);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln
