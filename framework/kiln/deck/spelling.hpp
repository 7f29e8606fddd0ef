// Text and numbers as editors save them and people type them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "kiln/comm/communicator.hpp"

namespace kiln::internal {

/// A whole file, which rank 0 reads. Errors call it `what`, such as "deck". Collective.
std::string read_bytes(const Communicator& ranks, const std::filesystem::path& file, std::string_view what, Size most);

/// From UTF-8, UTF-16 with a byte-order mark, or Latin-1, to UTF-8 with line feeds and no mark.
std::string as_utf8(const std::string& bytes, const std::string& file);

/// The same, and with its syntax such that yaml-cpp can parse it, with the same line numbers.
/// Typographic characters inside keys and values are kept.
std::string clean_text(const std::string& bytes, const std::string& file);

/// Reads the digits of a number such as 2, .5, 1e-3 or 1d-3 from the front of the text, and removes them. The result is
/// infinite if no double can hold it.
std::optional<double> take_number(std::string_view& text);

/// A whole text that is one finite number, with or without a sign.
std::optional<double> parse_number(std::string_view text);

}  // namespace kiln::internal
