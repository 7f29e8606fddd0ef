#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "kiln/mesh/file.hpp"
#include "kiln/mesh/gmsh.hpp"

namespace kiln::testing {

inline std::filesystem::path mesh_file(const std::string& name) {
  const std::filesystem::path root = KILN_SOURCE_DIR;
  const std::string file = name.ends_with(".inp") ? name : name + ".msh";
  return root / (name == "pipe" || name == "le10" ? "inputs/meshes" : "tests/mesh/data") / file;
}

inline std::string contents_of(const std::string& name) {
  std::ifstream file(mesh_file(name), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// The text with the first place where `from` stands changed. It throws if there is none.
inline std::string changed(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

/// Reads bytes of any format as a file whose name ends in "sample.msh", and keeps what the reader says.
struct Sample {
  explicit Sample(const std::string& bytes, const Communicator& comm = Communicator());
  ~Sample() { std::filesystem::remove(path); }
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  Mesh read(Simplices simplices = Simplices::split) {
    return read_mesh(comm, path, Log([this](Log::Level, const std::string& line) { said += line + "\n"; }), simplices);
  }

  Communicator comm;
  std::filesystem::path path;
  std::string said;
};

/// A file of version 2.2, from the lines of its sections.
std::string msh2(const std::vector<std::string>& nodes, const std::vector<std::string>& elements,
                 const std::vector<std::string>& names = {});

}  // namespace kiln::testing
