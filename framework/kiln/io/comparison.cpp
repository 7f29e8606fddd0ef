#include "kiln/io/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "kiln/core/error.hpp"
#include "kiln/io/hdf5/hdf5.hpp"
#include "kiln/io/results.hpp"

namespace kiln {
namespace {

using internal::Hdf5Reader;
using internal::Slab;

constexpr const char* points_table = "VTKHDF/Points";

struct ResultFile {
  explicit ResultFile(const std::filesystem::path& path) : name(path.string()), reader(path) {
    if (!reader.has("VTKHDF") || !reader.has("Kiln")) throw InputError("'{}' is not one of Kiln's result files.", name);
    if (const Size format = reader.integer("Kiln", "format"); format > ResultWriter::format) {
      throw InputError("'{}' has format {}, which needs a newer Kiln.", name, format);
    }
    const Hdf5Reader::TableSize shape = reader.shape(points_table);
    if (shape.width != 3 || shape.rows == 0) throw InputError("'{}' has no points with three coordinates.", name);
    points = shape.rows;
    for (const std::string& field : reader.members("VTKHDF/PointData")) {
      widths[field] = reader.shape("VTKHDF/PointData/" + field).width;
    }
  }

  std::string name;
  Hdf5Reader reader;
  GlobalIndex points = 0;
  std::map<std::string, int> widths;  // By field.
};

struct LargestDifference {
  double difference = -1, first = 0, second = 0;
  Size entry = 0;

  // NaN counts as larger than any number.
  bool is_exceeded_by(double other) const { return !std::isnan(difference) && !(other <= difference); }
};

FieldDifference compare_table(const Communicator& ranks, const ResultFile& a, const ResultFile& b,
                              const std::string& table, int width, const Tolerance& tolerance) {
  const Slab slab = Slab::of(ranks, a.points);
  LargestDifference mine, worst;
  double scale = 0;
  ranks.agree([&] {
    const std::vector<double> first = a.reader.read(table, slab), second = b.reader.read(table, slab);
    for (Size i = 0; i < std::ssize(first); ++i) {
      const double difference = std::abs(first[i] - second[i]);
      if (std::isfinite(difference)) scale = std::max({scale, std::abs(first[i]), std::abs(second[i])});
      if (mine.is_exceeded_by(difference)) mine = {difference, first[i], second[i], slab.first * width + i};
    }
  });
  for (const LargestDifference& theirs : ranks.all_gather(std::vector{mine})) {
    if (worst.is_exceeded_by(theirs.difference)) worst = theirs;
  }
  FieldDifference result{.name = table.substr(table.rfind('/') + 1),
                         .largest = worst.difference,
                         .allowed = tolerance.absolute + tolerance.relative * ranks.max(scale),
                         .first = worst.first,
                         .second = worst.second,
                         .component = static_cast<int>(worst.entry % width),
                         .components = width};
  ranks.agree([&] {
    std::ranges::copy(a.reader.read(points_table, {a.points, worst.entry / width, 1}), result.position.begin());
  });
  return result;
}

}  // namespace

std::string FieldDifference::description() const {
  if (largest == 0) return name + ": identical";
  const std::string part = components > 1 ? fmt::format(", component {}", component) : "";
  return fmt::format("{}: largest difference {:.3g} ({:.3g} allowed) at ({:.6g}, {:.6g}, {:.6g}){}: {} against {}",
                     name, largest, allowed, position[0], position[1], position[2], part, first, second);
}

bool Comparison::passed() const { return mismatches.empty() && std::ranges::all_of(fields, &FieldDifference::passed); }

Comparison compare_results(const Communicator& ranks, const std::filesystem::path& first,
                           const std::filesystem::path& second, const Tolerance& tolerance) {
  std::optional<ResultFile> a, b;
  ranks.agree([&] {
    a.emplace(first);
    b.emplace(second);
  });
  if (a->points != b->points) {
    return {.mismatches = {fmt::format("The meshes or degrees differ: '{}' has {} points and '{}' has {}.", a->name,
                                       a->points, b->name, b->points)}};
  }
  // Another machine may round positions otherwise.
  constexpr Tolerance round_off{.relative = 1e-12};
  if (const FieldDifference points = compare_table(ranks, *a, *b, points_table, 3, round_off); !points.passed()) {
    return {.mismatches = {"The meshes differ. " + points.description()}};
  }

  Comparison result;
  for (const auto& [name, width] : a->widths) {
    if (!b->widths.contains(name)) {
      result.mismatches.push_back(fmt::format("{}: only in '{}'", name, a->name));
    } else if (b->widths[name] != width) {
      result.mismatches.push_back(fmt::format("{}: {} components against {}", name, width, b->widths[name]));
    } else {
      result.fields.push_back(compare_table(ranks, *a, *b, "VTKHDF/PointData/" + name, width, tolerance));
    }
  }
  for (const auto& [name, width] : b->widths) {
    if (!a->widths.contains(name)) result.mismatches.push_back(fmt::format("{}: only in '{}'", name, b->name));
  }
  return result;
}

}  // namespace kiln
