#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/core/index.hpp"

namespace kiln::internal::exodus {

/// A netCDF file of any format, open for reading. Errors name the file and the variable.
class NetcdfFile {
 public:
  explicit NetcdfFile(const std::filesystem::path& path);
  ~NetcdfFile();
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;

  /// 0 if there is no such dimension.
  Size length(const std::string& dimension) const;
  bool has(const std::string& variable) const;

  /// The whole variable, which must have this many values.
  std::vector<double> reals(const std::string& variable, Size count) const;
  std::vector<long long> integers(const std::string& variable, Size count) const;
  /// The rows of a table of letters.
  std::vector<std::string> names(const std::string& variable, Size count) const;
  std::string attribute(const std::string& variable, const std::string& name) const;

  template <class... Values>
  [[noreturn]] void fail(const std::string& variable, fmt::format_string<Values...> text, Values&&... values) const {
    throw InputError("{}, variable {}: {}", name_, variable, fmt::format(text, std::forward<Values>(values)...));
  }

 private:
  void check(int status, const std::string& variable) const;
  int find(const std::string& variable) const;
  Size size_of(const std::string& variable) const;
  template <class T>
  std::vector<T> read(const std::string& variable, Size count, int (*get)(int, int, T*)) const;

  std::string name_;
  Size most_values_ = 0;  // That the file could hold.
  int id_ = -1;
};

}  // namespace kiln::internal::exodus
