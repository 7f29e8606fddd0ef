#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "kiln/core/memory_file.hpp"
#include "kiln/device/driver.hpp"
#include "kiln/jit/loaders/function.hpp"
#include "kiln/kernel/host_entry.hpp"

namespace kiln::internal {
namespace {

std::shared_ptr<void> open_library(const Module::Contents& module) {
  const MemoryFile file(module.name);
  const std::string& image = module.binary.image;
  if (write(file.descriptor(), image.data(), image.size()) != std::ssize(image)) {
    throw Error("Cannot load {}: {}.", module.name, std::strerror(errno));
  }
  void* library = dlopen(file.path().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw InputError("Cannot load {}: {}.", module.name, dlerror());
  return {library, dlclose};
}

class HostFunction : public Function {
 public:
  HostFunction(Device device, std::shared_ptr<void> library, const kernel::HostEntry& entry)
      : device_(std::move(device)), library_(std::move(library)), entry_(entry) {
    parameter_sizes.assign(entry.parameter_sizes, entry.parameter_sizes + entry.parameter_count);
  }

  void launch(const Shape& shape, const void* const* arguments) override {
    if (shape.shared_bytes > shared_bytes_) {
      shared_ = Device().allocate(shape.shared_bytes, "shared memory of " + name);
      shared_bytes_ = shape.shared_bytes;
    }
    if (device_.driver().has_own_memory) return queue(static_cast<int>(shape.blocks), arguments);
    entry_.run(arguments, static_cast<int>(shape.blocks), static_cast<char*>(shared_.get()));
  }

  Shape shape_over(Size count) override { return {.blocks = count > 0 ? 1 : 0}; }
  int blocks_per_multiprocessor(int /*threads*/, Size /*shared_bytes*/) override { return 1; }

 private:
  // The test device runs the kernel later, so the arguments are copied now, as a GPU copies them.
  void queue(int blocks, const void* const* arguments) const {
    struct alignas(64) Line {
      char bytes[64];
    };
    std::vector<std::vector<Line>> copies;
    for (const int size : parameter_sizes) {
      std::memcpy(copies.emplace_back(divide_up(size, sizeof(Line))).data(), *arguments++, size);
    }
    device_.driver().queue_kernel(
        [copies = std::move(copies), blocks, run = entry_.run, shared = shared_, library = library_] {
          std::vector<const void*> addresses(copies.size());
          std::ranges::transform(copies, addresses.begin(), [](const auto& copy) { return copy.data(); });
          run(addresses.data(), blocks, static_cast<char*>(shared.get()));
        });
  }

  Device device_;
  std::shared_ptr<void> library_;
  kernel::HostEntry entry_;
  std::shared_ptr<void> shared_;
  Size shared_bytes_ = 0;
};

}  // namespace

Functions load_on_host(const Module::Contents& module, const Device& device) {
  const std::shared_ptr<void> library = open_library(module);
  const auto* entries = static_cast<const kernel::HostEntry*>(dlsym(library.get(), "kiln_entries"));
  if (entries == nullptr) throw Error("Cannot find the kernels of {}: {}.", module.name, dlerror());
  Functions functions;
  for (; entries->run != nullptr; ++entries) {
    functions.push_back(std::make_shared<HostFunction>(device, library, *entries));
  }
  return functions;
}

}  // namespace kiln::internal
