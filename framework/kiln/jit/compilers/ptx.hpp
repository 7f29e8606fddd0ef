#pragma once

#include <string>
#include <string_view>

#include "kiln/jit/module.hpp"

namespace kiln::internal {

/// Merges two PTX modules into one, in which each may call functions that the other defines.
std::string joined_ptx(std::string_view main_ptx, std::string_view library_ptx);

/// Appends a kernel to a GPU binary's lists, with what the PTX and the verbose log of its assembler say of it.
void describe_kernel(Binary& binary, const std::string& symbol, std::string_view ptx, std::string_view assembler_log);

}  // namespace kiln::internal
