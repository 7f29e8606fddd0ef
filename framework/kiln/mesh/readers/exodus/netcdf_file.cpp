#include "kiln/mesh/readers/exodus/netcdf_file.hpp"

#include <utility>

#include "kiln/mesh/readers/exodus/classic_size.hpp"
#include "kiln/mesh/readers/exodus/netcdf_library.hpp"
#include "kiln/mesh/readers/file_text.hpp"

namespace kiln::internal::exodus {
namespace {

std::string without_padding(const std::string& letters) {
  const std::string text = letters.substr(0, letters.find('\0'));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

NetcdfFile::NetcdfFile(const std::filesystem::path& path) : name_(path.string()) {
  const bool is_classic = start_of(path).starts_with("CDF");
  if (is_classic && is_cut_short(path)) {
    throw InputError("{} ends before the data that its header lists. It is cut short or damaged.", name_);
  }
  constexpr Size values_in_a_deflated_byte = 300;  // Deflate shrinks by 1,032 at best, and a value has 4 bytes.
  most_values_ = static_cast<Size>(std::filesystem::file_size(path)) * (is_classic ? 1 : values_in_a_deflated_byte);
  // netCDF would take a name like "http://..." for an address, but never a whole path.
  if (const int status = netcdf().nc_open(std::filesystem::canonical(path).c_str(), NC_NOWRITE, &id_);
      status != NC_NOERR) {
    throw InputError("Cannot read the mesh {}: {}. Is it cut short or damaged?", name_, netcdf().nc_strerror(status));
  }
}

NetcdfFile::~NetcdfFile() { netcdf().nc_close(id_); }

void NetcdfFile::check(int status, const std::string& variable) const {
  if (status != NC_NOERR) fail(variable, "{}. Is the file damaged?", netcdf().nc_strerror(status));
}

Size NetcdfFile::length(const std::string& dimension) const {
  int id = 0;
  std::size_t length = 0;
  if (netcdf().nc_inq_dimid(id_, dimension.c_str(), &id) != NC_NOERR) return 0;
  if (netcdf().nc_inq_dimlen(id_, id, &length) != NC_NOERR || std::cmp_greater(length, most_values_)) {
    throw InputError("{}: {} is {}, which the file is too small for. Is it cut short?", name_, dimension, length);
  }
  return static_cast<Size>(length);
}

bool NetcdfFile::has(const std::string& variable) const {
  int id = 0;
  return netcdf().nc_inq_varid(id_, variable.c_str(), &id) == NC_NOERR;
}

int NetcdfFile::find(const std::string& variable) const {
  int id = 0;
  check(netcdf().nc_inq_varid(id_, variable.c_str(), &id), variable);
  return id;
}

Size NetcdfFile::size_of(const std::string& variable) const {
  int rank = 0;
  check(netcdf().nc_inq_varndims(id_, find(variable), &rank), variable);
  std::vector<int> dimensions(rank);
  check(netcdf().nc_inq_vardimid(id_, find(variable), dimensions.data()), variable);
  Size size = 1;
  for (const int dimension : dimensions) {
    std::size_t length = 0;
    check(netcdf().nc_inq_dimlen(id_, dimension, &length), variable);
    if (__builtin_mul_overflow(size, length, &size) || size > most_values_) {
      fail(variable, "The file is too small for it. Is it cut short?");
    }
  }
  return size;
}

template <class T>
std::vector<T> NetcdfFile::read(const std::string& variable, Size count, int (*get)(int, int, T*)) const {
  if (const Size size = size_of(variable); size != count)
    fail(variable, "Expected {} values, but found {}.", count, size);
  std::vector<T> values(count);
  if (count > 0) check(get(id_, find(variable), values.data()), variable);
  return values;
}

std::vector<double> NetcdfFile::reals(const std::string& variable, Size count) const {
  return read(variable, count, netcdf().nc_get_var_double);
}

std::vector<long long> NetcdfFile::integers(const std::string& variable, Size count) const {
  return read(variable, count, netcdf().nc_get_var_longlong);
}

std::vector<std::string> NetcdfFile::names(const std::string& variable, Size count) const {
  const Size width = size_of(variable) / count;
  const std::vector<char> letters = read(variable, count * width, netcdf().nc_get_var_text);
  std::vector<std::string> rows(count);
  for (Size row = 0; row < count; ++row) {
    rows[row] = without_padding({letters.begin() + row * width, letters.begin() + (row + 1) * width});
  }
  return rows;
}

std::string NetcdfFile::attribute(const std::string& variable, const std::string& name) const {
  std::size_t length = 0;
  check(netcdf().nc_inq_attlen(id_, find(variable), name.c_str(), &length), variable);
  std::string text(length, '\0');
  check(netcdf().nc_get_att_text(id_, find(variable), name.c_str(), text.data()), variable);
  return without_padding(text);
}

}  // namespace kiln::internal::exodus
