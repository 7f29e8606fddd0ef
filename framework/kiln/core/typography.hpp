#pragma once

#include <string>
#include <string_view>

namespace kiln::internal {

/// UTF-8 text with ASCII in place of curly quotes, the minus sign U+2212, no-break spaces and tabs.
std::string plain_spelling(std::string_view text);

}  // namespace kiln::internal
