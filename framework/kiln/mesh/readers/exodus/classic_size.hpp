#pragma once

#include <filesystem>

namespace kiln::internal::exodus {

/// Whether a file in one of netCDF's classic formats ends before its header does, or before a variable that does not
/// vary in time. The library cannot be asked: it makes up zeros for what is missing.
bool is_cut_short(const std::filesystem::path& path);

}  // namespace kiln::internal::exodus
