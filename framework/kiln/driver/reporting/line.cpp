#include "kiln/driver/reporting/line.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "kiln/driver/run/options.hpp"
#include "kiln/io/files.hpp"
#include "kiln/io/history.hpp"

namespace kiln::internal {
namespace {

// Some file systems take no notice of case.
std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

void require_file_name(const Job& job, const DeckValue& entry) {
  constexpr std::size_t longest = 200;
  const std::string& name = entry.key();
  const auto is_unsafe = [](unsigned char letter) { return letter == '/' || letter == '\\' || letter < ' '; };
  if (name.empty() || name.size() > longest || name.starts_with('.') || std::ranges::any_of(name, is_unsafe)) {
    entry.fail(
        "a line's name is that of its file: 1 to {} bytes, with no '.' first, and no '/', '\\' or control character.",
        longest);
  }
  if (lower_case(name) == "history") entry.fail("history.csv is the run's own file. Give the line another name.");
  for (const DeckValue& other : job.deck["report"].entries()) {
    if (other.key() != name && lower_case(other.key()) == lower_case(name) && other["line"]) {
      entry.fail("only its case tells this line's file from that of '{}'. Give it another name.", other.key());
    }
  }
}

}  // namespace

Line::Line(const Job& job, const DeckValue& entry, Quantity quantity)
    : job_(job),
      entry_(entry),
      quantity_(std::move(quantity)),
      from_(job.scope.numbers(entry["from"], job.dimension())),
      to_(job.scope.numbers(entry["to"], job.dimension())),
      points_(entry["points"].otherwise("101").integer(2, 10'000)) {
  require_file_name(job, entry);
  if (from_ == to_) entry["to"].fail("the line ends where it starts. For one point, use a probe.");
}

std::string Line::csv(const Vector& u) const {
  std::string text = "distance,";
  double length = 0;
  for (std::size_t d = 0; d < from_.size(); ++d) {
    text += {"xyz"[d], ','};
    length = std::hypot(length, to_[d] - from_[d]);
  }
  // Readers look columns up by name, so the value's must differ from the others.
  const bool is_taken = ("," + text).find("," + entry_.key() + ",") != std::string::npos;
  text += (is_taken ? "value" : csv_text(entry_.key())) + "\n";
  std::vector<double> point(from_.size());
  for (Size k = 0; k < points_; ++k) {
    const double share = static_cast<double>(k) / static_cast<double>(points_ - 1);
    text += fmt::format("{},", share * length);
    for (std::size_t d = 0; d < point.size(); ++d) {
      point[d] = std::lerp(from_[d], to_[d], share);
      text += fmt::format("{},", point[d]);
    }
    text += fmt::format("{}\n", entry_.blame([&] { return quantity_.at(point, u, job_.summary.time); }));
  }
  return text;
}

void Line::remove_file() const {
  std::error_code none_there;
  if (job_.runtime.communicator().rank() == 0) std::filesystem::remove(file(), none_there);
}

void Line::write(const Vector& u) const {
  const auto region = job_.runtime.time("report");
  if (job_.options().limits.writes_results) write_file(job_.runtime.communicator(), file(), csv(u));
}

}  // namespace kiln::internal
