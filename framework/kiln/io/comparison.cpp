#include "kiln/io/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>

#include "kiln/core/error.hpp"
#include "kiln/io/hdf5/hdf5.hpp"
#include "kiln/io/vtk/vtk_pieces.hpp"

namespace kiln {
namespace {

using internal::Hdf5Reader;
using internal::Slab;

constexpr const char* points_table = "VTKHDF/Points";
constexpr const char* cells_table = "VTKHDF/Connectivity";

struct ResultFile {
  explicit ResultFile(const std::filesystem::path& path) : name(path.string()), reader(path) {
    if (!reader.has("VTKHDF") || !reader.has("Kiln")) throw InputError("'{}' is not one of Kiln's result files.", name);
    if (const Size format = reader.integer("Kiln", "format"); format > internal::format_with_pieces) {
      throw InputError("'{}' has format {}, which needs a newer Kiln.", name, format);
    }
    const Hdf5Reader::TableSize shape = reader.shape(points_table);
    if (shape.width != 3 || shape.rows == 0) throw InputError("'{}' has no points with three coordinates.", name);
    points = shape.rows;
    for (const std::string& field : reader.members("VTKHDF/PointData")) {
      widths[field] = reader.shape("VTKHDF/PointData/" + field).width;
      if (reader.has("Kiln/Components")) is_related[field] = reader.text("Kiln/Components", field) == "related";
    }
    time = reader.real("Kiln", "time");
    cell_points = reader.shape(cells_table).rows;
    pieces = count_pieces(reader);
    has_regions = reader.has("VTKHDF/CellData");
    if (reader.has("Kiln/NearBorder")) jumping = reader.members("Kiln/NearBorder");
  }

  /// Whether it has some points more than once.
  bool repeats_points() const { return !jumping.empty() || pieces > 1; }

  std::string name;
  Hdf5Reader reader;
  GlobalIndex points = 0, cell_points = 0, pieces = 1;
  bool has_regions = false;          // Files without them averaged all fields across materials.
  std::vector<std::string> jumping;  // The fields that have a value for each material at a border.
  double time = 0;
  std::map<std::string, int> widths;       // By field.
  std::map<std::string, bool> is_related;  // Likewise. Files of the first release do not say.
};

/// This rank's share of the pairs of points that are compared. Everything here is collective.
class Pairs {
 public:
  /// Where a file repeats points, the cells say which belong together.
  Pairs(const Communicator& ranks, const ResultFile& a, const ResultFile& b) : ranks_(ranks), files_{&a, &b} {
    if (!a.repeats_points() && !b.repeats_points()) return;
    std::vector<std::array<GlobalIndex, 2>> pairs;
    ranks.agree([&] {
      const Slab slab = Slab::of(ranks, a.cell_points);
      pairs.resize(slab.rows);
      for (const int side : {0, 1}) {
        const ResultFile& file = *files_[side];
        const std::vector<double> ids = read_connectivity(file.reader, slab);
        for (Size i = 0; i < slab.rows; ++i) {
          if (!(ids[i] >= 0 && ids[i] < file.points)) throw InputError("A cell of '{}' lacks a point.", file.name);
          pairs[i][side] = static_cast<GlobalIndex>(ids[i]);
        }
      }
    });
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    for (const int side : {0, 1}) {
      std::vector<GlobalIndex> ids(pairs.size());
      std::ranges::transform(pairs, ids.begin(), [&](const auto& pair) { return pair[side]; });
      points_[side].emplace(ranks, files_[side]->points, ids);
    }
  }

  /// [pair][width], from the first or the second file.
  std::vector<double> read(int side, const std::string& table, int width) const {
    const ResultFile& file = *files_[side];
    std::vector<double> values;
    ranks_.agree([&] {
      values = file.reader.read(table, Slab::of(ranks_, file.points));
      if (file.reader.shape(table).width != width) throw InputError("'{}' in '{}' is damaged.", table, file.name);
    });
    return points_[side] ? points_[side]->from_slab(values, width) : values;
  }

  /// [pair]: not 0 where one file holds a mean across materials and the other does not. Empty if there is no such
  /// place.
  std::vector<double> averaged(const std::string& field, Size& points) const {
    for (const int side : {0, 1}) {
      const ResultFile& file = *files_[side];
      if (files_[1 - side]->has_regions || std::ranges::count(file.jumping, field) == 0) continue;
      std::vector<double> marks;
      ranks_.agree([&] { marks = file.reader.read("Kiln/NearBorder/" + field, Slab::of(ranks_, file.points)); });
      points = ranks_.sum<Size>(std::ranges::count(marks, 1));
      return points_[side]->from_slab(marks, 1);
    }
    return {};
  }

 private:
  const Communicator& ranks_;
  std::array<const ResultFile*, 2> files_;
  std::array<std::optional<internal::Redistribution>, 2> points_;
};

// A component whose magnitude is at most this share of its field's is judged on the whole field's scale.
double shared_below(const ResultFile& a, const ResultFile& b, const std::string& field) {
  constexpr double always = 1, round_off = 1e-13;
  // The first release solved for all components together, and by default only to this share of the largest.
  constexpr double unresolved = 1e-10;
  const bool a_says = a.is_related.contains(field), b_says = b.is_related.contains(field);
  if ((a_says && a.is_related.at(field)) || (b_says && b.is_related.at(field))) return always;
  if (a_says && b_says) return round_off;
  // Its vectors have 3 columns and its tensors 9, but "u" holds the unknowns of a user's own physics.
  const int width = a.widths.at(field);
  return !a_says && !b_says && field != "u" && (width == 3 || width == 9) ? always : unresolved;
}

struct LargestDifference {
  double difference = -1, first = 0, second = 0;
  std::array<double, 3> position{};

  // NaN counts as larger than any number.
  bool is_exceeded_by(double other) const { return !std::isnan(difference) && !(other <= difference); }
};

// Orders the components of a field by how badly they miss.
auto severity(const FieldDifference& found) {
  const double excess = found.largest == 0 ? 0 : found.largest / found.allowed;
  return std::tuple(std::isnan(found.largest), !found.passed(), std::isnan(excess) ? INFINITY : excess, found.largest);
}

FieldDifference compare_table(const Communicator& ranks, const Pairs& pairs, const std::vector<double>& positions,
                              const std::string& table, int width, const Tolerance& tolerance, double shared_below) {
  const std::string name = table.substr(table.rfind('/') + 1);
  Size left_out = 0;
  const std::vector<double> averaged = table == points_table ? std::vector<double>{} : pairs.averaged(name, left_out);
  const std::vector<double> first = pairs.read(0, table, width), second = pairs.read(1, table, width);
  std::vector<LargestDifference> mine(width), worst(width);
  std::vector<double> scales(width);
  for (Size i = 0; i < std::ssize(first); ++i) {
    const Size pair = i / width, c = i % width;
    const double difference = std::abs(first[i] - second[i]);
    if (std::isfinite(difference)) {
      scales[c] = std::max({scales[c], std::abs(first[i]), std::abs(second[i])});
      if (!averaged.empty() && averaged[pair] != 0) continue;
    }
    if (!mine[c].is_exceeded_by(difference)) continue;
    mine[c] = {difference, first[i], second[i]};
    std::copy_n(&positions[3 * pair], 3, mine[c].position.begin());
  }
  const std::vector<LargestDifference> all = ranks.all_gather(mine);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (worst[i % width].is_exceeded_by(all[i].difference)) worst[i % width] = all[i];
  }
  ranks.reduce<double>(scales, MPI_MAX);
  const double whole = std::ranges::max(scales);
  FieldDifference result;
  for (int c = 0; c < width; ++c) {
    const double scale = scales[c] <= shared_below * whole ? whole : scales[c];
    const FieldDifference found{.name = name,
                                .largest = worst[c].difference < 0 ? 0 : worst[c].difference,
                                .allowed = tolerance.absolute + tolerance.relative * scale,
                                .first = worst[c].first,
                                .second = worst[c].second,
                                .position = worst[c].position,
                                .component = c,
                                .components = width,
                                .left_out = left_out};
    if (c == 0 || severity(found) > severity(result)) result = found;
  }
  return result;
}

}  // namespace

std::string FieldDifference::description() const {
  const std::string but =
      left_out == 0 ? ""
                    : fmt::format(". {} points are left out, where the older file averages across materials", left_out);
  if (largest == 0) return name + ": identical" + but;
  const std::string part = components > 1 ? fmt::format(", component {}", component) : "";
  return fmt::format("{}: largest difference {:.3g} ({:.3g} allowed) at ({:.6g}, {:.6g}, {:.6g}){}: {} against {}{}",
                     name, largest, allowed, position[0], position[1], position[2], part, first, second, but);
}

bool Comparison::passed() const { return mismatches.empty() && std::ranges::all_of(fields, &FieldDifference::passed); }

Comparison compare_results(const Communicator& ranks, const std::filesystem::path& first,
                           const std::filesystem::path& second, const Tolerance& tolerance) {
  std::optional<ResultFile> a, b;
  ranks.agree([&] {
    a.emplace(first);
    b.emplace(second);
  });
  if (a->repeats_points() || b->repeats_points() ? a->cell_points != b->cell_points : a->points != b->points) {
    return {.mismatches = {fmt::format("The meshes or degrees differ: '{}' has {} points and '{}' has {}.", a->name,
                                       a->points, b->name, b->points)}};
  }
  const Pairs pairs(ranks, *a, *b);
  const std::vector<double> positions = pairs.read(0, points_table, 3);
  // Another machine may round positions otherwise.
  constexpr Tolerance round_off{.relative = 1e-12};
  if (const FieldDifference points = compare_table(ranks, pairs, positions, points_table, 3, round_off, 1);
      !points.passed()) {
    return {.mismatches = {"The meshes differ. " + points.description()}};
  }

  Comparison result;
  if (std::abs(a->time - b->time) > 1e-12 * std::max(std::abs(a->time), std::abs(b->time))) {
    result.remark = fmt::format("The times differ: '{}' is at {} and '{}' at {}.", a->name, a->time, b->name, b->time);
  }
  for (const auto& [name, width] : a->widths) {
    if (!b->widths.contains(name)) {
      result.mismatches.push_back(fmt::format("{}: only in '{}'", name, a->name));
    } else if (b->widths[name] != width) {
      result.mismatches.push_back(fmt::format("{}: {} components against {}", name, width, b->widths[name]));
    } else {
      result.fields.push_back(compare_table(ranks, pairs, positions, "VTKHDF/PointData/" + name, width, tolerance,
                                            shared_below(*a, *b, name)));
    }
  }
  for (const auto& [name, width] : b->widths) {
    if (!a->widths.contains(name)) result.mismatches.push_back(fmt::format("{}: only in '{}'", name, b->name));
  }
  return result;
}

}  // namespace kiln
