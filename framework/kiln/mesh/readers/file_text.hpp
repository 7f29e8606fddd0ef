// A mesh file's bytes, and what messages say of them.
#pragma once

#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

#include "kiln/core/index.hpp"

namespace kiln::internal {

std::string read_bytes(const std::filesystem::path& path, std::size_t most = std::numeric_limits<std::size_t>::max());

std::string_view without_byte_order_mark(std::string_view text);

/// The first few kilobytes, from the first letter that is not a space.
std::string start_of(const std::filesystem::path& path);

/// " It is compressed: ...", for a file that is no mesh, if its name or its start shows what it is.
std::string_view hint_at_kind(const std::filesystem::path& path, std::string_view start);

/// Counting from 1, with any line ends.
Size line_at(std::string_view text, std::size_t offset);

std::string upper_case(std::string_view text);

/// Short, printable and in quotes.
std::string quote(std::string_view word);

}  // namespace kiln::internal
