#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "kiln/io/hdf5/hdf5.hpp"
#include "kiln/io/hdf5/hdf5_handle.hpp"

namespace kiln::internal {
namespace {

// The slab's place in the table.
Hdf5Handle slab_space(hid_t table, const Slab& slab, int width) {
  const hsize_t start[] = {static_cast<hsize_t>(slab.first), 0};
  const hsize_t extent[] = {static_cast<hsize_t>(slab.rows), static_cast<hsize_t>(width)};
  Hdf5Handle space(H5Dget_space(table));
  checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, start, nullptr, extent, nullptr));
  return space;
}

}  // namespace

struct Hdf5Reader::State {
  std::string failure;
  Hdf5Handle file;

  template <class Work>
  auto reading(const Work& work) const {
    return with_hdf5<DamagedFile>(failure, work);
  }

  Hdf5Handle single_attribute(const std::string& group, const std::string& name) const {
    Hdf5Handle attribute(H5Aopen_by_name(file, group.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(attribute))) != 1) {
      throw Error("'{}' is not a single value", name);
    }
    return attribute;
  }

  template <class T>
  T number(const std::string& group, const std::string& name, hid_t type) const {
    T value{};
    reading([&] { checked(H5Aread(single_attribute(group, name), type, &value)); });
    return value;
  }
};

Hdf5Reader::Hdf5Reader(const std::filesystem::path& path) : state_(std::make_shared<State>()) {
  state_->failure = fmt::format("Cannot read '{}'", path.string());
  struct stat status{};
  if (access(path.c_str(), R_OK) != 0 || stat(path.c_str(), &status) != 0) {
    const bool is_bad_path = errno == ENOENT || errno == ENOTDIR || errno == EACCES;
    const std::string message = fmt::format("{}: {}.", state_->failure, std::strerror(errno));
    if (is_bad_path) throw InputError(message);
    throw Error(message);
  }
  if (!S_ISREG(status.st_mode)) throw InputError("{}: it is not a file.", state_->failure);
  state_->reading([&] {
    // Kiln's files never change, so a viewer's lock need not keep us out.
    const Hdf5Handle unlocked(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_file_locking(unlocked, false, true));
    state_->file = Hdf5Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, unlocked));
  });
}

bool Hdf5Reader::has(const std::string& path) const {
  return state_->reading([&] { return checked(H5Lexists(state_->file, path.c_str(), H5P_DEFAULT)) > 0; });
}

std::vector<std::string> Hdf5Reader::members(const std::string& group) const {
  std::vector<std::string> names;
  const H5L_iterate_t add = [](hid_t, const char* name, const H5L_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  state_->reading([&] {
    checked(
        H5Literate_by_name(state_->file, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names, H5P_DEFAULT));
  });
  return names;
}

std::string Hdf5Reader::text(const std::string& group, const std::string& name) const {
  return state_->reading([&] {
    const Hdf5Handle attribute = state_->single_attribute(group, name);
    const Hdf5Handle type(H5Aget_type(attribute));
    if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0) {
      throw Error("'{}' is not text of a fixed length", name);
    }
    std::string text(H5Tget_size(type), '\0');
    checked(H5Aread(attribute, type, text.data()));
    return text.substr(0, text.find_last_not_of('\0') + 1);
  });
}

Size Hdf5Reader::integer(const std::string& group, const std::string& name) const {
  return state_->number<Size>(group, name, H5T_NATIVE_INT64);
}

double Hdf5Reader::real(const std::string& group, const std::string& name) const {
  return state_->number<double>(group, name, H5T_NATIVE_DOUBLE);
}

Hdf5Reader::TableSize Hdf5Reader::shape(const std::string& table) const {
  return state_->reading([&] {
    const Hdf5Handle space(H5Dget_space(Hdf5Handle(H5Dopen2(state_->file, table.c_str(), H5P_DEFAULT))));
    hsize_t extent[H5S_MAX_RANK] = {0, 1};
    const int dimensions = checked(H5Sget_simple_extent_dims(space, extent, nullptr));
    if (dimensions < 1 || dimensions > 2 || extent[1] == 0) throw Error("'{}' is not a table", table);
    return TableSize{static_cast<GlobalIndex>(extent[0]), static_cast<int>(extent[1])};
  });
}

std::vector<double> Hdf5Reader::read(const std::string& table, const Slab& slab) const {
  const auto [rows, width] = shape(table);
  if (rows != slab.total) throw DamagedFile("{}: '{}' has {} rows, not {}.", state_->failure, table, rows, slab.total);
  std::vector<double> values(slab.rows * width);
  if (values.empty()) return values;
  state_->reading([&, width = width] {
    const Hdf5Handle dataset(H5Dopen2(state_->file, table.c_str(), H5P_DEFAULT));
    checked(H5Dread(dataset, H5T_NATIVE_DOUBLE, table_space(slab.rows, width), slab_space(dataset, slab, width),
                    H5P_DEFAULT, values.data()));
  });
  return values;
}

}  // namespace kiln::internal
