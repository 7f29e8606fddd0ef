#pragma once

#include <map>
#include <string>
#include <vector>

namespace kiln {

/// How hard the host's compiler works. GPU code is always optimised fully.
enum class Optimisation { quick, full };

/// Functions that were compiled elsewhere, for a source to call by their C names.
struct LinkedCode {
  std::string object_file;  ///< For the host, position-independent.
  std::string ptx;
};

/// C++ text that compiles for the CPU and for a GPU. It sees "kiln/kernel/entry.hpp" without asking, and may include
/// the headers of kiln/pointwise, kiln/kernel and kiln/qfunctions, <cmath>, and files of the user's.
struct Source {
  /// Stands for the text in messages.
  std::string name = "source";
  std::string text;
  /// Macros, each with a value of one line.
  std::map<std::string, std::string> defines;
  /// Searched in order, after the folder of the including file. For the text that is the working directory.
  std::vector<std::string> include_folders;
  /// The functions marked KILN_KERNEL that will be launched, as C++ names them: "scale", "sum<float, 3>".
  std::vector<std::string> kernels;
  Optimisation optimisation = Optimisation::full;
  LinkedCode linked;
};

}  // namespace kiln
