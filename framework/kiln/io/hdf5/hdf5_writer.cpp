// Parallel HDF5 hangs if a write fails inside one of its collective calls, and cannot run beside the main thread. So
// rank 0 lays the file out alone and takes all its space. A table is then one run of bytes, and each rank writes its
// slab with plain system calls.
#include <unistd.h>

#include <algorithm>

#include "kiln/io/hdf5/hdf5.hpp"
#include "kiln/io/hdf5/hdf5_handle.hpp"

namespace kiln::internal {
namespace {

// More than HDF5 needs to describe a file, group, table or attribute.
constexpr Size item_bytes = 4096;

hid_t type_of(const double*) { return H5T_NATIVE_DOUBLE; }
hid_t type_of(const Size*) { return H5T_NATIVE_INT64; }
hid_t type_of(const std::uint8_t*) { return H5T_NATIVE_UINT8; }

// The format of HDF5 1.8 is the oldest whose own structures have checksums.
Hdf5Handle access_list() {
  Hdf5Handle list(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_libver_bounds(list, H5F_LIBVER_V18, H5F_LIBVER_V18));
  return list;
}

// Without dates, the same contents give the same bytes.
Hdf5Handle creation_list(hid_t kind) {
  Hdf5Handle list(H5Pcreate(kind));
  checked(H5Pset_obj_track_times(list, false));
  return list;
}

// More than the file will take. HDF5 cuts off the rest when it closes.
Size size_bound(const std::vector<Hdf5Attribute>& attributes, const std::vector<Hdf5Table>& tables) {
  constexpr Size file_and_groups = 4;
  Size bytes = item_bytes * (file_and_groups + std::ssize(attributes) + std::ssize(tables));
  for (const Hdf5Attribute& attribute : attributes) {
    if (const auto* text = std::get_if<std::string>(&attribute.value)) bytes += std::ssize(*text);
  }
  for (const Hdf5Table& table : tables) {
    const Size value_bytes = std::visit([](auto values) { return sizeof values[0]; }, table.values);
    bytes += table.slab.total * table.width * value_bytes;
  }
  return bytes;
}

// Makes the groups that lead to the last slash.
void make_groups(hid_t file, const std::string& path) {
  for (auto end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
    const std::string group = path.substr(0, end);
    if (checked(H5Lexists(file, group.c_str(), H5P_DEFAULT)) > 0) continue;
    const Hdf5Handle made(H5Gcreate2(file, group.c_str(), H5P_DEFAULT, creation_list(H5P_GROUP_CREATE), H5P_DEFAULT));
  }
}

void add_attribute(hid_t file, const Hdf5Attribute& attribute) {
  make_groups(file, attribute.group + "/");
  const auto add = [&](hid_t type, hid_t space, const void* data) {
    const Hdf5Handle added(H5Acreate_by_name(file, attribute.group.c_str(), attribute.name.c_str(), type, space,
                                             H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(added, type, data));
  };
  const Hdf5Handle single(H5Screate(H5S_SCALAR));
  if (const auto* text = std::get_if<std::string>(&attribute.value)) {
    // VTK takes only text that is marked as ASCII.
    const bool is_ascii = std::ranges::all_of(*text, [](unsigned char byte) { return byte < 128; });
    const Hdf5Handle type(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(type, std::max<std::size_t>(text->size(), 1)));
    checked(H5Tset_strpad(type, H5T_STR_NULLPAD));
    checked(H5Tset_cset(type, is_ascii ? H5T_CSET_ASCII : H5T_CSET_UTF8));
    add(type, single, text->c_str());
  } else if (const auto* integer = std::get_if<Size>(&attribute.value)) {
    add(type_of(integer), single, integer);
  } else if (const auto* real = std::get_if<double>(&attribute.value)) {
    add(type_of(real), single, real);
  } else {
    const auto& list = std::get<std::vector<Size>>(attribute.value);
    add(type_of(list.data()), table_space(std::ssize(list), 1), list.data());
  }
}

// Returns where its values start.
Size add_table(hid_t file, const Hdf5Table& table) {
  make_groups(file, table.path);
  const hid_t type = std::visit([](auto values) { return type_of(values.data()); }, table.values);
  const Hdf5Handle creation = creation_list(H5P_DATASET_CREATE);
  checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  const Hdf5Handle added(H5Dcreate2(file, table.path.c_str(), type, table_space(table.slab.total, table.width),
                                    H5P_DEFAULT, creation, H5P_DEFAULT));
  return table.slab.total * table.width == 0 ? 0 : checked(static_cast<Size>(H5Dget_offset(added)));
}

// Returns where each table starts.
std::vector<Size> lay_out(DraftFile& draft, const std::filesystem::path& path, bool is_new,
                          const std::vector<Hdf5Attribute>& attributes, const std::vector<Hdf5Table>& tables) {
  const Hdf5Handle serial = access_list();
  checked(H5Pset_file_locking(serial, false, true));
  Hdf5Handle file(is_new ? H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation_list(H5P_FILE_CREATE), serial)
                         : H5Fopen(path.c_str(), H5F_ACC_RDWR, serial));
  draft.reserve(size_bound(attributes, tables));
  for (const Hdf5Attribute& attribute : attributes) add_attribute(file, attribute);
  std::vector<Size> starts;
  starts.reserve(tables.size());
  for (const Hdf5Table& table : tables) starts.push_back(add_table(file, table));
  file.close_file();
  return starts;
}

}  // namespace

Hdf5Draft::Hdf5Draft(Communicator ranks, std::filesystem::path target)
    : ranks_(std::move(ranks)), target_(std::move(target)) {
  ranks_.agree([&] {
    // HDF5 cannot even close a file that has no room for its header.
    if (ranks_.rank() == 0) file_.emplace(target_).append(std::string(item_bytes, '\0'));
  });
}

std::vector<Hdf5Draft::Block> Hdf5Draft::add(const std::vector<Hdf5Attribute>& attributes,
                                             const std::vector<Hdf5Table>& tables) {
  const std::string failure = fmt::format("Cannot write '{}'", target_.string());
  const std::filesystem::path path = DraftFile::path_for(target_);
  std::vector<Size> starts;
  ranks_.agree([&] {
    if (file_) starts = with_hdf5<Error>(failure, [&] { return lay_out(*file_, path, !parts_, attributes, tables); });
  });
  ranks_.broadcast(starts);
  ranks_.agree([&] {
    if (access(path.c_str(), W_OK) != 0) throw Error("{}: rank {} does not share that folder.", failure, ranks_.rank());
    // Opening anew lets a network file system see the new size.
    parts_.emplace(path, target_, ranks_.size() > 1);
  });
  std::vector<Block> blocks;
  for (const Hdf5Table& table : tables) {
    const auto block_of = [&](auto values) {
      const Size row_bytes = table.width * Size{sizeof values[0]};
      return Block{
          starts[blocks.size()] + table.slab.first * row_bytes,
          {reinterpret_cast<const char*>(values.data()), static_cast<std::size_t>(table.slab.rows * row_bytes)}};
    };
    blocks.push_back(std::visit(block_of, table.values));
  }
  return blocks;
}

void Hdf5Draft::publish() {
  ranks_.agree([&] {
    if (file_) file_->publish();
  });
}

void write_hdf5(const Communicator& ranks, const std::filesystem::path& path,
                const std::vector<Hdf5Attribute>& attributes, const std::vector<Hdf5Table>& tables,
                const std::function<void(const std::filesystem::path& draft)>& check) {
  Hdf5Draft draft(ranks, path);
  const std::vector<Hdf5Draft::Block> blocks = draft.add(attributes, tables);
  ranks.agree([&] {
    for (const Hdf5Draft::Block& block : blocks) draft.write(block);
    draft.flush();
  });
  if (check) check(DraftFile::path_for(path));
  draft.publish();
}

}  // namespace kiln::internal
