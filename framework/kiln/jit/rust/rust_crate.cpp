#include "kiln/jit/rust/rust_crate.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "kiln/core/text.hpp"
#include "kiln/device/driver.hpp"

namespace kiln::internal {
namespace {

namespace fs = std::filesystem;

constexpr const char* gpu_triple = "nvptx64-nvidia-cuda";

constexpr const char* how_to_install =
    "A QFunction in Rust needs Rust 1.82 or later: install it with rustup (https://rustup.rs).";

std::optional<Program> find_tool(const std::string& name, const char* variable) {
  const std::string chosen = environment(variable);
  if (chosen.empty())
    return Program::find({name, environment("CARGO_HOME", environment("HOME") + "/.cargo") + "/bin/" + name});
  if (auto program = Program::find({chosen})) return program;
  throw InputError("Cannot find '{}', which {} names. {}", chosen, variable, how_to_install);
}

const char* name_of(RustCrate::Target target) { return target == RustCrate::Target::gpu ? "a GPU" : "the CPU"; }

fs::path crate_folder(const fs::path& path) {
  const fs::path manifest = path.filename() == "Cargo.toml" ? path : path / "Cargo.toml";
  if (!read_whole_file(manifest))
    throw InputError("{} is not a Rust crate: cannot read {}.", path.string(), manifest.string());
  return fs::canonical(manifest).parent_path();
}

// The source files of the build, from the makefile rule (.d) that Cargo writes beside the library. Crates from
// registries are not in it, but Cargo.lock pins those.
std::vector<std::string> local_sources(const fs::path& output_folder) {
  std::vector<std::string> words{""};
  for (const fs::directory_entry& entry : fs::directory_iterator(output_folder)) {
    if (entry.path().extension() != ".d") continue;
    const std::string rule = read_whole_file(entry).value_or("");
    for (std::size_t i = rule.find(": ") + 2; i < rule.size() && rule[i] != '\n'; ++i) {
      if (rule[i] == ' ') {
        words.emplace_back();
      } else {
        words.back() += rule[rule.compare(i, 2, "\\ ") == 0 ? ++i : i];
      }
    }
  }
  if (words[0].empty()) throw Error("Cargo did not list the files that it read, in {}.", output_folder.string());
  return words;
}

// Hashes the source files, and Cargo's manifests, locks and settings in the folders above them.
Digest content_key(const Digest& build_key, const std::string& source_lines) {
  std::set<fs::path> files;
  std::istringstream lines(source_lines);
  for (std::string source; std::getline(lines, source);) {
    files.insert(source);
    for (fs::path folder = source; folder.has_relative_path();) {
      folder = folder.parent_path();
      for (const char* name : {"Cargo.toml", "Cargo.lock", ".cargo/config.toml"}) files.insert(folder / name);
    }
  }
  std::vector<std::string> parts{build_key.text()};
  for (const fs::path& file : files) {
    if (const auto text = read_whole_file(file)) parts.insert(parts.end(), {file, *text});
  }
  return Digest::of({parts.begin(), parts.end()});
}

}  // namespace

RustCrate::RustCrate(const fs::path& path) : folder_(crate_folder(path)), cargo_(find_tool("cargo", "CARGO")) {
  const std::optional<Program> rustc = find_tool("rustc", "RUSTC");
  if (!rustc) return;
  const Program::Result result = rustc->run({"-vV"}, TemporaryFolder(), {}, folder_);
  if (!result.succeeded) throw InputError("rustc does not work in {}:\n{}", folder_.string(), result.output);
  version_ = result.output;
}

std::string RustCrate::triple(Target target) const {
  if (target == Target::gpu) return gpu_triple;
  const std::size_t start = version_.find("host: ") + std::string_view("host: ").size();
  return version_.substr(start, version_.find('\n', start) - start);
}

std::vector<std::string> RustCrate::settings(Target target) const {
  std::vector<std::string> flags{"--cfg=kiln"};
  if (target == Target::gpu) {
    // This PTX joins a kernel's, and is assembled for that kernel's architecture.
    flags.insert(flags.end(), {"-Ctarget-cpu=sm_70", "-Cllvm-args=-nvptx-fma-level=2"});
  } else {
    flags.emplace_back("-Ctarget-cpu=native");
  }
  return {"CARGO_ENCODED_RUSTFLAGS=" + join(flags, "\x1f"),
          fmt::format("KILN_RUST_LANES={}", target == Target::gpu ? 1 : Device::simd_bytes() / 8),
          "CARGO_PROFILE_RELEASE_LTO=fat",
          "CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1",
          "CARGO_PROFILE_RELEASE_PANIC=abort",
          "CARGO_PROFILE_RELEASE_OPT_LEVEL=3",
          "CARGO_PROFILE_RELEASE_DEBUG=false",
          "CARGO_TERM_COLOR=never"};
}

Artifact RustCrate::build(Target target, const Cache& cache) const {
  // Three cache entries lead from one to the next: the version of rustc that last built the crate, which serves a node
  // without Rust; that build's list of source files; and, by the hash of their contents, the code.
  const Digest crate_key = Digest::of(
      {"rust", folder_.string(), join(settings(target)), target == Target::host ? cpu_identity() : gpu_triple});
  const Digest build_key =
      Digest::of({crate_key.text(), version_.empty() ? cache.read(crate_key).value_or("") : version_});
  if (const std::optional<std::string> sources = cache.read(build_key)) {
    if (std::optional<std::string> code = cache.read(content_key(build_key, *sources)))
      return {.entry = std::move(*code)};
  }
  if (!cargo_ || version_.empty()) {
    throw InputError("Cannot find {}, and the kernel cache has no current build of {} for {}. {}",
                     cargo_ ? "rustc" : "cargo", folder_.string(), name_of(target), how_to_install);
  }

  const TemporaryFolder scratch;
  const fs::file_time_type start = fs::last_write_time(scratch.path());
  const std::string emit =
      fmt::format("--emit={}={}", target == Target::gpu ? "asm" : "obj", (scratch / "code").string());
  const Program::Result result =
      cargo_->run({"rustc", "--quiet", "--lib", "--release", "--crate-type=staticlib", "--target", triple(target),
                   "--target-dir", scratch / "target", "--", emit},
                  scratch, settings(target), folder_);
  if (!result.succeeded) reject(target, result.output);

  Artifact artifact{.entry = scratch.read("code"), .compiled = true};
  const std::vector<std::string> sources = local_sources(scratch / "target" / triple(target) / "release");
  const std::string lines = join(sources, "\n");
  const Digest key = content_key(build_key, lines);
  // If a file changed during the build, the code may not match the key, so it is not cached.
  const auto was_edited_meanwhile = [&](const std::string& source) {
    std::error_code ignored;
    return !source.starts_with(scratch.path().string()) && fs::last_write_time(source, ignored) > start;
  };
  if (std::ranges::any_of(sources, was_edited_meanwhile)) return artifact;
  artifact.cache_failure = cache.write(key, artifact.entry);
  if (artifact.cache_failure.empty()) artifact.cache_failure = cache.write(build_key, lines);
  if (artifact.cache_failure.empty()) artifact.cache_failure = cache.write(crate_key, version_);
  return artifact;
}

void RustCrate::reject(Target target, const std::string& messages) const {
  const auto mentions = [&](const char* text) { return messages.find(text) != std::string::npos; };
  const std::string hint = mentions("can't find crate for `core`")
                               ? fmt::format("Install Rust's library for GPUs: rustup target add {}", gpu_triple)
                           : mentions("`panic_impl`") || mentions("can't find crate for `std`")
                               ? "The crate, and each that it depends on, must be #![no_std] and have no panic handler."
                               : "";
  throw InputError("Cannot compile the crate {} for {}:\n{}{}", folder_.string(), name_of(target), messages, hint);
}

}  // namespace kiln::internal
