#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "kiln/device/array.hpp"
#include "kiln/kernel/description.hpp"

namespace kiln {

/// The values of a QFunction's fields. All ranks must change them alike.
class Context {
 public:
  struct Field {
    std::string name;
    kernel::FieldType type;
    int length;  ///< 0 for a single number.
    Size offset;
    bool is_baked = false;
    std::vector<int> extents;  ///< Of an array, outermost first.
  };

  /// `defaults` has the fields' values, one after another. `owner` names the QFunction in errors.
  Context(const Device& device, std::string owner, std::vector<Field> fields, std::span<const double> defaults);

  const std::vector<Field>& fields() const { return fields_; }

  /// An unknown name, a wrong length or a value that does not fit the field's type is an error that lists the fields.
  void set(const std::string& name, std::span<const double> values);
  std::vector<double> get(const std::string& name) const;

  /// Makes the field a constant of the kernels, so that the compiler folds it. Changing it then compiles them anew.
  void bake(const std::string& name);

  /// The fields as a C struct would hold them, in the order of KILN_FIELDS: for access on either side, or for lending
  /// the caller's memory.
  Array<std::byte>& memory() { return memory_; }
  const Array<std::byte>& memory() const { return memory_; }

  /// Internal: puts numbers behind the fields, before any kernel has the memory. Returns their offset in bytes.
  Size append(const Device& device, std::span<const double> numbers);

  /// Grows with every change.
  Size version() const { return memory_.version() + bakes_; }

 private:
  std::size_t find(const std::string& name) const;
  std::string listing() const;

  std::string owner_;
  std::vector<Field> fields_;
  Array<std::byte> memory_;
  Size bakes_ = 0;
};

}  // namespace kiln
