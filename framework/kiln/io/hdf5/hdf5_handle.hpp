// What the HDF5 reader and writer share.
#pragma once

#include <hdf5.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "kiln/core/error.hpp"
#include "kiln/core/index.hpp"

namespace kiln::internal {

/// A system call failed, which says nothing of the file's contents.
class SystemError : public Error {
 public:
  using Error::Error;
};

/// Turns HDF5's sign of failure into an error with its innermost cause.
template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  std::string cause = "HDF5 gives no cause";
  const H5E_walk2_t keep = [](unsigned, const H5E_error2_t* error, void* text) {
    if (error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &cause);
  // HDF5 quotes strerror in these words whenever a system call is the cause.
  const std::string quote = "error message = '";
  if (const std::size_t at = cause.rfind(quote); at != std::string::npos) {
    const std::size_t start = at + quote.size();
    throw SystemError(cause.substr(start, cause.find('\'', start) - start));
  }
  throw Error(cause);
}

/// HDF5 1.10 keeps the id of a file that it failed to close, and crashes on it in its clean-up at exit. Exit handlers
/// run in reverse order, so this one ends the process first, with the status that was asked for.
inline void skip_clean_up_at_exit() {
  const auto leave = [](int status, void*) {
    std::fflush(nullptr);
    std::_Exit(status);
  };
  [[maybe_unused]] static const int once = on_exit(leave, nullptr);
}

/// Owns an HDF5 object of any kind.
class Hdf5Handle {
 public:
  Hdf5Handle() = default;
  explicit Hdf5Handle(hid_t id) : id_(checked(id)) {}
  Hdf5Handle(Hdf5Handle&& other) noexcept : id_(other.release()) {}
  Hdf5Handle& operator=(Hdf5Handle other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Handle() {
    if (id_ != H5I_INVALID_HID && H5Idec_ref(id_) < 0) skip_clean_up_at_exit();
  }

  operator hid_t() const { return id_; }
  /// For a file whose last writes must not fail unnoticed.
  void close_file() {
    const herr_t result = H5Fclose(release());
    if (result < 0) skip_clean_up_at_exit();
    checked(result);
  }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Runs work with HDF5's printing of errors turned off. Its failure is thrown again after these words: as an Error if
/// the system is at fault, and else as a Kind.
template <class Kind, class Work>
auto with_hdf5(const std::string& failure, const Work& work) {
  struct Silence {
    H5E_auto2_t printer = nullptr;
    void* data = nullptr;
    Silence() {
      H5Eget_auto2(H5E_DEFAULT, &printer, &data);
      H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    }
    ~Silence() { H5Eset_auto2(H5E_DEFAULT, printer, data); }
  } const silence;
  try {
    return work();
  } catch (const Error& error) {
    // After some failures HDF5 cannot free all it holds, and would complain of an "infinite loop" at exit.
    [[maybe_unused]] static const int once = std::atexit([] { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); });
    if (dynamic_cast<const SystemError*>(&error) != nullptr) throw Error("{}: {}.", failure, error.what());
    throw Kind("{}: {}.", failure, error.what());
  }
}

inline Hdf5Handle table_space(Size rows, int width) {
  const hsize_t extent[] = {static_cast<hsize_t>(rows), static_cast<hsize_t>(width)};
  return Hdf5Handle(H5Screate_simple(width == 1 ? 1 : 2, extent, nullptr));
}

}  // namespace kiln::internal
