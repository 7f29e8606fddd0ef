#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kiln/jit/digest.hpp"
#include "kiln/jit/module.hpp"
#include "kiln/jit/unit.hpp"

namespace kiln::internal {

/// One compiler, for one target. Several threads may use it at once.
class Compiler {
 public:
  virtual ~Compiler() = default;

  /// What the code depends on besides the programs below: the CPU, or a library's version.
  virtual std::string identity() const = 0;
  /// The versions of the programs that compile the unit. A node may lack them, which is an InputError.
  virtual std::string tools(const Unit& unit) const = 0;
  /// The part of the linked code that is for this target.
  virtual const std::string& linked(const Unit& unit) const { return unit.source().linked.ptx; }
  virtual std::vector<std::string> options(const Unit& unit) const = 0;
  /// Code appended to the source that names each kernel, so that templates are instantiated and can be looked up.
  virtual std::string epilogue(const Unit& unit) const = 0;
  virtual Binary compile(const Unit& unit) const = 0;

  Digest key(const Unit& unit, const std::string& tools) const;
  /// Under which the cache notes the tools that last compiled such a unit.
  Digest tools_key(const Unit& unit) const;
  /// Writes the unit's files and the options into a folder of their own below this one.
  void dump(const Unit& unit, const std::string& tools, const std::filesystem::path& folder) const;

 protected:
  [[noreturn]] static void reject(const Unit& unit, std::string_view target, std::string_view messages);
};

std::unique_ptr<Compiler> host_compiler();
std::unique_ptr<Compiler> nvrtc_compiler(const std::string& architecture);
std::unique_ptr<Compiler> clang_compiler(const std::string& architecture);

}  // namespace kiln::internal
