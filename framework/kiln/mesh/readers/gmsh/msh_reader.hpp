#pragma once

#include "kiln/mesh/readers/gmsh/parser.hpp"
#include "kiln/mesh/readers/gmsh/scanner.hpp"
#include "kiln/mesh/readers/node_table.hpp"

namespace kiln::internal::gmsh {

enum class Version { unknown, v2, v40, v41 };

/// A file being read, with the records that all versions write alike.
class MshReader {
 public:
  explicit MshReader(const std::filesystem::path& path) : in(path), nodes_(in.size()) { file.name = path.string(); }

  /// Opens a section whose numbers are binary if the file is.
  void begin_data() {
    if (is_binary) in.begin_binary();
  }

  /// Counts have 64 bits from version 4.0 on, except for a few short ones. Those and tags have them from 4.1 on.
  Size count(std::string_view items) { return in.count(items, version == Version::v2); }
  Size short_count(std::string_view items) { return in.count(items, has_short_tags()); }
  Size tag(std::string_view what) { return has_short_tags() ? in.integer(what) : in.tag(what); }
  int dimension();
  const ElementType& type();
  /// Of a group or an entity, without the sign that gives an orientation.
  int unsigned_number();
  void skip_reals(Size count);

  /// Reads the coordinates of the node with this tag, and returns its place in the file's nodes.
  Index read_node(Size tag);
  /// Reads the nodes of the element with this tag.
  void read_element(Size tag, ElementBlock& block);
  void read_periodic_links();

  Scanner in;
  MshFile file;
  Version version = Version::unknown;
  bool is_binary = false;

 private:
  bool has_short_tags() const { return version == Version::v2 || version == Version::v40; }
  std::vector<double> read_transformation();

  NodeTable nodes_;
};

/// Each reads a section's body and returns true, or returns false for a section that it does not know.
bool read_section_v2(std::string_view name, MshReader& reader);

class SectionsV4 {
 public:
  bool read(std::string_view name, MshReader& reader);

 private:
  struct Entity {
    int number = 0;
    std::vector<int> physical_groups;
    bool lies_between_partitions = false;
  };

  void read_entities(MshReader& reader, bool are_partitioned);
  void read_elements(MshReader& reader) const;

  std::map<std::pair<int, int>, Entity> entities_;  ///< By dimension and tag.
};

}  // namespace kiln::internal::gmsh
