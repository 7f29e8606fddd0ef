#pragma once

#include <cstdlib>
#include <filesystem>

#include "kiln/core/system.hpp"
#include "kiln/device/array.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {

/// Sets a variable until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name), before_(internal::environment(name)) {
    setenv(name, value.c_str(), 1);
  }
  ~ScopedVariable() { before_.empty() ? unsetenv(name_) : setenv(name_, before_.c_str(), 1); }

 private:
  const char* name_;
  std::string before_;
};

/// A source whose one kernel stores the value of an expression.
inline Source source_of(const std::string& expression, const std::string& before = "") {
  return {.text = before + "\nKILN_KERNEL void store(double* x) { *x = " + expression + "; }", .kernels = {"store"}};
}

inline double value_of(const Module& module, const Device& device = {}) {
  Array<double> x(device, 1, "x");
  module.kernel("store").launch({}, x.write(Side::device));
  return x.read()[0];
}

/// A folder that all ranks share, with a cold cache in it.
class Workshop {
 public:
  Workshop() {
    world.broadcast(folder_);
    options.cache_folder = *this / "cache";
  }
  ~Workshop() { world.barrier(); }

  std::filesystem::path operator/(const std::string& name) const { return std::filesystem::path(folder_) / name; }
  void write(const std::string& name, const std::string& text) const { internal::write_whole_file(*this / name, text); }

  /// As a new run of a program would have it.
  Jit new_jit(const Device& device = {}) { return new_jit(world, device); }
  Jit new_jit(const Communicator& ranks, const Device& device = {}) {
    return {ranks, device, Log([this](auto, const auto& line) { messages.push_back(line); }), timers_, options};
  }

  Communicator world;
  JitOptions options;
  std::vector<std::string> messages;

 private:
  internal::TemporaryFolder own_;
  std::string folder_ = own_.path();
  Timers timers_;
};

}  // namespace kiln::testing
