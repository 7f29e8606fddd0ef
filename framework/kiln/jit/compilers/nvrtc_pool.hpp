#pragma once

#include <memory>

namespace kiln::internal {

struct NvrtcLibrary;

/// The NVRTC for one compilation, held while that lasts. NVRTC parses one source at a time, which is about a fifth of
/// its work, so many threads are spread over copies of the library.
std::shared_ptr<const NvrtcLibrary> borrow_nvrtc();

}  // namespace kiln::internal
