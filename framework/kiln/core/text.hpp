#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kiln/core/index.hpp"

namespace kiln::internal {

std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// The end of a message about an unknown name: "Did you mean 'b'? The choices are: a, b."
std::string suggest(std::string_view unknown, const std::vector<std::string>& choices);

/// "1.5 GiB"
std::string format_bytes(Size bytes);

/// "10,218,313"
std::string format_count(Size count);

}  // namespace kiln::internal
