#include "kiln/mesh/readers/abaqus/instances.hpp"

#include <numbers>
#include <set>

#include "kiln/mesh/readers/file_text.hpp"

namespace kiln::internal::abaqus {
namespace {

using Eigen::Isometry3d;
using Eigen::Vector3d;

Vector3d point_at(const Input& input, Fields fields, std::size_t first) {
  const auto at = [&](std::size_t d) { return input.real(fields, first + d, "a coordinate"); };
  return {at(0), at(1), at(2)};
}

Vector3d direction(const Input& input, Fields fields, const Vector3d& arrow) {
  if (!(arrow.norm() > 0)) input.fail(fields[0], "These points do not define an axis.");
  return arrow.normalized();
}

// A shift, and then a turn about the axis through two points, in degrees.
Isometry3d placement_of(const Input& input, const Card& card) {
  Isometry3d placement = Isometry3d::Identity();
  int line = 0;
  for_each_line(card, [&](Fields fields) {
    const Vector3d first = point_at(input, fields, 0);
    ++line;
    if (line > 2 || fields.size() > (line == 1 ? 3 : 7)) {
      input.fail(fields[0], "An instance has a line of 3 numbers for its shift, and one of 7 for its rotation.");
    }
    const double angle = input.real(fields, 6, "an angle") * std::numbers::pi / 180;
    if (line == 1) placement.translation() = first;
    if (angle == 0) return;
    const Eigen::AngleAxisd turn(angle, direction(input, fields, point_at(input, fields, 3) - first));
    placement = Eigen::Translation3d(first) * turn * Eigen::Translation3d(-first) * placement;
  });
  return placement;
}

class Assembler {
 public:
  explicit Assembler(const Input& input) : input_(input) {}

  std::vector<Instance> assemble() && {
    for (const Card& card : input_.cards()) {
      if (card.keyword == "PART" || card.keyword == "ASSEMBLY" || card.keyword == "INSTANCE") {
        begin(card);
      } else if (card.keyword == "ENDPART" || card.keyword == "ENDASSEMBLY" || card.keyword == "ENDINSTANCE") {
        end(card);
      } else {
        current_->cards.push_back(&card);
      }
    }
    if (!open_.empty())
      input_.fail(open_.back()->line, "This has no *END {}. Is the file cut short?", open_.back()->keyword);
    if (instances_.empty()) {
      for (const auto& [key, part] : parts_) instances_.push_back(part);
    }
    instances_.push_back(std::move(outside_));
    return std::move(instances_);
  }

 private:
  void begin(const Card& card) {
    if (current_ != &outside_) input_.fail(card.line, "Expected *END {} before this.", open_.back()->keyword);
    open_.push_back(&card);
    if (card.keyword == "ASSEMBLY") return;
    if (card.has("LIBRARY") || card.has("INSTANCE")) input_.fail(card.line, "Kiln cannot import an earlier analysis.");
    const std::string name = input_.required(card, "NAME");
    if (!names_.emplace(card.keyword, upper_case(name)).second) {
      input_.fail(card.line, "The name {} is taken.", quote(name));
    }
    if (card.keyword == "PART") {
      current_ = &(parts_[upper_case(name)] = {name});
      return;
    }
    const auto part = parts_.find(upper_case(input_.required(card, "PART")));
    if (part == parts_.end()) input_.fail(card.line, "There is no part {} before this.", quote(card.value("PART")));
    current_ = &instances_.emplace_back(Instance{name, part->second.cards, placement_of(input_, card)});
  }

  void end(const Card& card) {
    if (open_.empty() || "END" + open_.back()->keyword != card.keyword) {
      input_.fail(card.line, "This ends what has not begun.");
    }
    open_.pop_back();
    current_ = &outside_;
  }

  const Input& input_;
  std::map<std::string, Instance> parts_;
  std::vector<Instance> instances_;
  std::set<std::pair<std::string, std::string>> names_;  // With the keywords that gave them.
  Instance outside_;
  Instance* current_ = &outside_;
  std::vector<const Card*> open_;
};

}  // namespace

std::vector<Instance> instances_of(const Input& input) { return Assembler(input).assemble(); }

// The origin and a point on the x axis, and then a point in the xy plane. Without the last, z stays as it is.
Isometry3d coordinate_system(const Input& input, const Card& card) {
  Isometry3d system = Isometry3d::Identity();
  const auto set_axes = [&](const Vector3d& x, const Vector3d& z) { system.linear() << x, z.cross(x), z; };
  std::vector<std::vector<std::string_view>> lines;
  for_each_line(card, [&](Fields fields) { lines.emplace_back(fields.begin(), fields.end()); });
  if (lines.empty()) return system;
  system.translation() = point_at(input, lines[0], 0);
  if (lines.size() == 1 && lines[0].size() <= 3) return system;
  const Vector3d x = point_at(input, lines[0], 3) - system.translation();
  if (lines.size() == 1) {
    set_axes(direction(input, lines[0], {x[0], x[1], 0}), Vector3d::UnitZ());
  } else {
    const Vector3d in_plane = point_at(input, lines[1], 0) - system.translation();
    set_axes(direction(input, lines[0], x), direction(input, lines[1], x.cross(in_plane)));
  }
  return system;
}

}  // namespace kiln::internal::abaqus
