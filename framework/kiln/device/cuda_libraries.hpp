// The CUDA driver and NVRTC, loaded when first needed, so that one program runs with and without them.
#pragma once

#include <cuda.h>
#include <nvrtc.h>

#include <string>
#include <string_view>
#include <vector>

// cuda.h turns many of these names into those of later versions, such as cuMemAlloc_v2, here and at each call alike.
// clang-format off
#define KILN_DRIVER_FUNCTIONS(F)                                                                                      \
  F(cuInit) F(cuDriverGetVersion) F(cuGetErrorName) F(cuGetErrorString)                                               \
  F(cuDeviceGet) F(cuDeviceGetCount) F(cuDeviceGetName) F(cuDeviceGetAttribute) F(cuDeviceGetUuid_v2)                 \
  F(cuDeviceTotalMem) F(cuDevicePrimaryCtxRetain) F(cuCtxSetCurrent) F(cuCtxGetDevice)                                \
  F(cuStreamCreate) F(cuStreamDestroy) F(cuStreamGetCtx) F(cuStreamSynchronize)                                       \
  F(cuStreamCreateWithPriority) F(cuStreamWaitEvent) F(cuStreamIsCapturing)                                           \
  F(cuMemAlloc) F(cuMemFree) F(cuMemAllocHost) F(cuMemFreeHost) F(cuMemcpyAsync) F(cuMemsetD8Async)                   \
  F(cuEventCreate) F(cuEventDestroy) F(cuEventRecord) F(cuEventSynchronize)                                           \
  F(cuStreamBeginCapture) F(cuStreamEndCapture) F(cuGraphInstantiateWithFlags) F(cuGraphLaunch) F(cuGraphDestroy)     \
  F(cuGraphExecDestroy) F(cuModuleLoadData) F(cuModuleUnload) F(cuModuleGetFunction)                                  \
  F(cuFuncGetAttribute) F(cuFuncSetAttribute) F(cuLaunchKernel)                                                       \
  F(cuOccupancyMaxPotentialBlockSize) F(cuOccupancyMaxActiveBlocksPerMultiprocessor)
#define KILN_NVRTC_FUNCTIONS(F)                                                                                       \
  F(nvrtcVersion) F(nvrtcGetErrorString) F(nvrtcCreateProgram) F(nvrtcDestroyProgram) F(nvrtcAddNameExpression)       \
  F(nvrtcCompileProgram) F(nvrtcGetLoweredName) F(nvrtcGetProgramLogSize) F(nvrtcGetProgramLog)                       \
  F(nvrtcGetPTXSize) F(nvrtcGetPTX) F(nvrtcGetCUBINSize) F(nvrtcGetCUBIN)                                       \
  F(nvrtcGetNumSupportedArchs) F(nvrtcGetSupportedArchs)
// clang-format on
#define KILN_FUNCTION_POINTER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)

namespace kiln::internal {

struct CudaLibrary {
  KILN_DRIVER_FUNCTIONS(KILN_FUNCTION_POINTER)
  /// Why the driver cannot be used. Empty if it is loaded and started.
  std::string obstacle;
};

struct NvrtcLibrary {
  KILN_NVRTC_FUNCTIONS(KILN_FUNCTION_POINTER)
  std::string obstacle;
  /// Such as 13000 for 13.0.
  int version = 0;
};

/// Where a CUDA Toolkit may be, best first: $CUDA_HOME, $CUDA_PATH, the one Kiln was built with, /usr/local/cuda.
std::vector<std::string> toolkit_folders();

/// dlopen in those folders alone. Null if none has the file.
void* open_in_toolkit(const std::string& file);

const CudaLibrary& cuda();
const NvrtcLibrary& nvrtc();
/// Loads a copy of that library, which shares no lock with it. It has an obstacle if there is no room for one.
NvrtcLibrary load_nvrtc_copy();

/// Throws "Cannot DO: the driver's message" unless the result is success.
void check(CUresult result, std::string_view doing);

}  // namespace kiln::internal
