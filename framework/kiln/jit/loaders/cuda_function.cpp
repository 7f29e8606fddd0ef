#include "kiln/jit/loaders/function.hpp"

#ifdef KILN_HAS_CUDA

#include <algorithm>

#include "kiln/device/cuda_driver.hpp"

namespace kiln::internal {
namespace {

class CudaFunction : public Function {
 public:
  CudaFunction(std::shared_ptr<CudaDriver> gpu, std::shared_ptr<CUmod_st> module, const std::string& symbol)
      : gpu_(std::move(gpu)), module_(std::move(module)) {
    check(gpu_->api().cuModuleGetFunction(&handle_, module_.get(), symbol.c_str()), "load the kernel " + symbol);
    attributes = {.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
                  .local_bytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                  .static_shared_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                  .max_threads = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)};
    allowed_shared_bytes_ = attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  }

  void launch(const Shape& shape, const void* const* arguments) override {
    if (!prepare_block(shape.threads, shape.shared_bytes)) {
      throw InputError(
          "The kernel {} does not fit the GPU with {} threads and {} bytes of shared memory in a block. "
          "With its {} registers, the limits are {} threads and {} bytes.",
          name, shape.threads, shape.shared_bytes, attributes.registers, attributes.max_threads, most_shared_bytes());
    }
    const CUresult result =
        gpu_->api().cuLaunchKernel(handle_, shape.blocks, 1, 1, shape.threads, 1, 1, shape.shared_bytes, gpu_->queue(),
                                   const_cast<void**>(arguments), nullptr);
    if (result != CUDA_SUCCESS) check(result, "launch the kernel " + name);
  }

  Shape shape_over(Size count) override {
    // Larger blocks fill the GPU no better, and spread small counts over fewer multiprocessors.
    constexpr int largest_block = 256, most_waves = 32;
    if (best_threads_ == 0) {
      check(gpu_->api().cuOccupancyMaxPotentialBlockSize(&wave_blocks_, &best_threads_, handle_, nullptr, 0,
                                                         largest_block),
            "choose a block size");
    }
    return {std::clamp<Size>(divide_up(count, best_threads_), 0, Size{most_waves} * wave_blocks_), best_threads_};
  }

  int blocks_per_multiprocessor(int threads, Size shared_bytes) override {
    if (!prepare_block(threads, shared_bytes)) return 0;
    int blocks = 0;
    check(gpu_->api().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, handle_, threads, shared_bytes),
          "calculate a kernel's occupancy");
    return blocks;
  }

 private:
  int attribute(CUfunction_attribute which) const {
    int value = 0;
    check(gpu_->api().cuFuncGetAttribute(&value, which, handle_), "read a kernel's attributes");
    return value;
  }

  Size most_shared_bytes() const { return gpu_->limits.shared_bytes_per_block - attributes.static_shared_bytes; }

  // Returns whether such a block fits. If it does, raises the kernel's limit on shared memory, which starts at 48 KiB.
  bool prepare_block(int threads, Size shared_bytes) {
    if (threads > attributes.max_threads || shared_bytes > most_shared_bytes()) return false;
    if (shared_bytes > allowed_shared_bytes_) {
      check(gpu_->api().cuFuncSetAttribute(handle_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                           static_cast<int>(shared_bytes)),
            "give a kernel more shared memory");
      allowed_shared_bytes_ = shared_bytes;
    }
    return true;
  }

  std::shared_ptr<CudaDriver> gpu_;
  std::shared_ptr<CUmod_st> module_;
  CUfunction handle_ = nullptr;
  Size allowed_shared_bytes_ = 0;
  int best_threads_ = 0, wave_blocks_ = 0;
};

}  // namespace

Functions load_on_gpu(const Module::Contents& module, const Device& device) {
  const Binary& binary = module.binary;
  if (binary.symbols.empty()) return {};
  const std::shared_ptr<CudaDriver> gpu = dynamic_cast<CudaDriver&>(device.driver()).shared_from_this();
  CUmodule handle = nullptr;
  check(gpu->api().cuModuleLoadData(&handle, binary.image.data()), fmt::format("load {} on the GPU", module.name));
  const std::shared_ptr<CUmod_st> loaded(handle, [gpu](CUmodule done) {
    gpu->api().cuStreamSynchronize(gpu->queue());
    gpu->api().cuModuleUnload(done);
  });
  Functions functions;
  for (std::size_t k = 0; k < binary.symbols.size(); ++k) {
    functions.push_back(std::make_shared<CudaFunction>(gpu, loaded, binary.symbols[k]));
    functions.back()->parameter_sizes = binary.parameter_sizes[k];
  }
  return functions;
}

}  // namespace kiln::internal

#else

kiln::internal::Functions kiln::internal::load_on_gpu(const Module::Contents& module, const Device& /*device*/) {
  throw Error("Cannot load {} on a GPU: this Kiln was built without the CUDA Toolkit.", module.name);
}

#endif
