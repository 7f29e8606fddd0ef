#include "kiln/core/error.hpp"
#include "kiln/device/driver.hpp"

#ifdef KILN_HAS_CUDA

#include <algorithm>
#include <exception>

#include "kiln/device/cuda_driver.hpp"

namespace kiln::internal {
namespace {

CUdeviceptr address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

int gpu_count() {
  int count = 0;
  check(cuda().cuDeviceGetCount(&count), "count the GPUs");
  return count;
}

}  // namespace

std::shared_ptr<Driver> open_gpu(int rank_on_node, void* stream) {
  if (!cuda().obstacle.empty()) throw InputError(cuda().obstacle);
  if (gpu_count() == 0) throw InputError("the NVIDIA driver finds no GPU");
  if (!nvrtc().obstacle.empty()) throw InputError(nvrtc().obstacle);
  return std::make_shared<CudaDriver>(rank_on_node, static_cast<CUstream>(stream));
}

CudaDriver::CudaDriver(int rank_on_node, CUstream callers_stream) : owns_stream_(callers_stream == nullptr) {
  if (owns_stream_) {
    check(library_.cuDeviceGet(&card_, rank_on_node % gpu_count()), "choose a GPU");
    // Never released: making it again takes a large part of a second, and the caller may be using it.
    check(library_.cuDevicePrimaryCtxRetain(&context_, card_), "open the GPU");
    // A blocking stream, so that it keeps order with what the caller puts on CUDA's default stream.
    check(api().cuStreamCreate(&callers_stream, CU_STREAM_DEFAULT), "make a CUDA stream");
  } else {
    check(library_.cuStreamGetCtx(callers_stream, &context_), "use the given CUDA stream");
    check(api().cuCtxGetDevice(&card_), "find the GPU of the given CUDA stream");
  }
  stream = callers_stream;
  read_properties();
}

CudaDriver::~CudaDriver() {
  if (owns_stream_) api().cuStreamDestroy(queue());
}

void CudaDriver::read_properties() {
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check(library_.cuDeviceGetAttribute(&value, which, card_), "read the GPU's limits");
    return value;
  };
  char model[256] = {};
  std::size_t bytes = 0;
  check(library_.cuDeviceGetName(model, sizeof model - 1, card_), "read the GPU's name");
  check(library_.cuDeviceTotalMem(&bytes, card_), "read the size of the GPU's memory");
  CUuuid id{};
  // Only this version tells the MIG instances of one card apart.
  check(library_.cuDeviceGetUuid_v2(&id, card_), "identify the GPU");
  serial = static_cast<Size>(std::hash<std::string_view>()({id.bytes, sizeof id.bytes}));
  ordinal = card_;
  visible_gpus = gpu_count();
  backend = Backend::cuda;
  has_own_memory = true;
  name = model;
  memory_bytes = static_cast<Size>(bytes);
  architecture = fmt::format("sm_{}{}", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                             attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  limits = {.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            .shared_bytes_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
            .shared_bytes_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
            .threads_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
            .blocks_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
            .threads_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            .registers_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR)};
}

std::shared_ptr<void> CudaDriver::allocate(Size bytes, const std::string& /*label*/) {
  CUdeviceptr memory = 0;
  const CUresult result = api().cuMemAlloc(&memory, std::max<Size>(bytes, 1));
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
  check(result, "allocate GPU memory");
  return {reinterpret_cast<void*>(memory),
          [self = shared_from_this()](void* data) { self->api().cuMemFree(address(data)); }};
}

std::shared_ptr<void> CudaDriver::allocate_pinned(Size bytes, const std::string& /*label*/) {
  void* memory = nullptr;
  const CUresult result = api().cuMemAllocHost(&memory, std::max<Size>(bytes, 1));
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
  check(result, "allocate page-locked memory");
  return {memory, [self = shared_from_this()](void* data) { self->api().cuMemFreeHost(data); }};
}

void CudaDriver::copy(void* target, const void* source, Size bytes) {
  check(api().cuMemcpyAsync(address(target), address(source), bytes, queue()), "copy to or from the GPU");
}

void CudaDriver::zero(void* target, Size bytes) {
  check(api().cuMemsetD8Async(address(target), 0, bytes, queue()), "zero GPU memory");
}

void CudaDriver::synchronize() {
  if (recording_) throw Error("Recorded work may not wait for the GPU, nor move an array between host and device.");
  check(api().cuStreamSynchronize(queue()), "finish the GPU's work");
}

Event CudaDriver::event() {
  CUevent handle = nullptr;
  check(api().cuEventCreate(&handle, CU_EVENT_DISABLE_TIMING), "make a CUDA event");
  const auto self = shared_from_this();
  const std::shared_ptr<CUevent_st> mark(handle, [self](CUevent done) { self->api().cuEventDestroy(done); });
  return {[self, mark] { check(self->api().cuEventRecord(mark.get(), self->queue()), "record a CUDA event"); },
          [self, mark] { check(self->api().cuEventSynchronize(mark.get()), "finish the GPU's work"); }};
}

bool CudaDriver::is_captured() const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  check(api().cuStreamIsCapturing(queue(), &status), "ask whether the stream is being captured");
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

Recording CudaDriver::record(std::function<void()> work) {
  check(api().cuStreamBeginCapture(queue(), CU_STREAM_CAPTURE_MODE_RELAXED), "start a CUDA graph");
  std::exception_ptr failure;
  recording_ = true;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  recording_ = false;

  CUgraph graph = nullptr;
  CUgraphExec handle = nullptr;
  CUresult result = api().cuStreamEndCapture(queue(), &graph);
  // Without the flag, what was recorded on a side stream would lose its precedence.
  if (result == CUDA_SUCCESS && !failure)
    result = api().cuGraphInstantiateWithFlags(&handle, graph, CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
  if (graph != nullptr) api().cuGraphDestroy(graph);
  if (failure) std::rethrow_exception(failure);
  check(result, "record a CUDA graph");

  const auto self = shared_from_this();
  const std::shared_ptr<CUgraphExec_st> ready(handle,
                                              [self](CUgraphExec done) { self->api().cuGraphExecDestroy(done); });
  return Recording(
      [self, ready] { check(self->api().cuGraphLaunch(ready.get(), self->queue()), "launch a CUDA graph"); });
}

}  // namespace kiln::internal

#else

namespace kiln::internal {

std::shared_ptr<Driver> open_gpu(int /*rank_on_node*/, void* /*stream*/) {
  throw InputError("this Kiln was built without the CUDA Toolkit");
}

}  // namespace kiln::internal

#endif
