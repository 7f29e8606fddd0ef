#include "kiln/mesh/readers/exodus/classic_size.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <vector>

namespace kiln::internal::exodus {
namespace {

// Walks the header as netCDF's "File Format Specifications" lay it out: lists of dimensions, attributes and variables.
class Header {
 public:
  explicit Header(const std::filesystem::path& path)
      : in_(path, std::ios::binary), size_(std::filesystem::file_size(path)) {
    const std::uint64_t version = number(4) & 0xff;
    count_bytes_ = version == 5 ? 8 : 4;
    offset_bytes_ = version == 1 ? 4 : 8;
  }

  bool fits_its_file() {
    count();  // Of time steps.
    std::vector<bool> is_time;
    for_each_item([&] { is_time.push_back(count() == 0); });
    skip_attributes();
    for_each_item([&] {
      bool varies = false;
      for (std::uint64_t left = count(); left > 0 && in_.good(); --left) {
        const std::uint64_t dimension = count();
        varies |= dimension < is_time.size() && is_time[dimension];
      }
      skip_attributes();
      number(4);  // Its type.
      const std::uint64_t bytes = count(), begin = number(offset_bytes_);
      if (!varies && (begin > size_ || bytes > size_ - begin)) in_.setstate(std::ios::failbit);
    });
    return in_.good();
  }

 private:
  std::uint64_t number(int bytes) {
    std::uint64_t value = 0;
    for (; bytes > 0; --bytes) value = value << 8 | static_cast<unsigned char>(in_.get());
    return value;
  }

  std::uint64_t count() { return number(count_bytes_); }

  // A count, and then that many values, padded to four bytes.
  void skip_values(std::uint64_t bytes_each) {
    in_.ignore(static_cast<std::streamsize>((std::min(count(), size_) * bytes_each + 3) / 4 * 4));
  }

  // A list has a tag and a count, and each item starts with its name.
  template <class Read>
  void for_each_item(const Read& read_rest) {
    number(4);
    for (std::uint64_t left = count(); left > 0 && in_.good(); --left) {
      skip_values(1);
      read_rest();
    }
  }

  void skip_attributes() {
    static constexpr std::array<std::uint64_t, 12> bytes_of_type{0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    for_each_item([&] { skip_values(bytes_of_type[number(4) % bytes_of_type.size()]); });
  }

  std::ifstream in_;
  std::uint64_t size_;
  int count_bytes_ = 4, offset_bytes_ = 4;
};

}  // namespace

bool is_cut_short(const std::filesystem::path& path) { return !Header(path).fits_its_file(); }

}  // namespace kiln::internal::exodus
