#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kiln/operator/context.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln {

struct Parameter;

namespace internal {
class ElementField;

/// What a QFunction reads through its member `kiln_attached`: see kernel/attached.hpp.
struct Attachments {
  std::vector<double> tables;
  std::vector<std::shared_ptr<const ElementField>> inputs = {};
  /// The names behind its member `kiln_parameters`.
  std::vector<std::string> parameters = {};
};
}  // namespace internal

struct QFunctionOptions {
  std::vector<std::filesystem::path> include_folders;
  std::vector<std::pair<std::string, std::string>> defines;
  /// Compiled functions that the text calls.
  LinkedCode linked;
};

/// The text of a struct that acts at one point, and the values of its fields: a shared handle, so that operators see
/// later changes. Making one is collective, and reports any mistake outside its templates.
class QFunction {
 public:
  /// `name` is the struct's type, such as "Fisher" or "kiln::qfunctions::Heat<Steel>".
  static QFunction from_file(const Runtime& runtime, const std::filesystem::path& header, const std::string& name,
                             const QFunctionOptions& options = {});
  /// The text may include Kiln's own headers, such as "kiln/qfunctions/mass.hpp".
  static QFunction from_source(const Runtime& runtime, const std::string& text, const std::string& name,
                               const QFunctionOptions& options = {});
  /// A weak form in Rust: `name` is a struct that the crate in this folder defines with `qfunction!`.
  static QFunction from_rust(const Runtime& runtime, const std::filesystem::path& crate, const std::string& name);

  QFunction& set(const std::string& field, double value);
  QFunction& set(const std::string& field, const std::vector<double>& values);
  QFunction& bake(const std::string& field);

  Context& context() const;
  const std::string& name() const;
  /// What the struct promises through its optional `static constexpr bool` members.
  const kernel::Promises& promises() const;
  const Runtime& runtime() const;

  /// Internal.
  bool depends_on(const Parameter& parameter) const;
  /// Internal: these give functions of the same arguments, with the present values of the fields.
  QFunction derivative(const Parameter& parameter) const;
  QFunction squared() const;

  /// Internal: the start of a kernel's source, which makes this the type KilnFunction.
  Source source() const;
  /// Internal: once, before any use.
  QFunction& attach(internal::Attachments attachments);
  /// Internal.
  const std::vector<std::shared_ptr<const internal::ElementField>>& inputs() const;

 private:
  struct State;
  explicit QFunction(std::shared_ptr<State> state) : state_(std::move(state)) {}
  /// A copy in a template of kernel/adaptors/derivatives.hpp.
  QFunction wrapped(const std::string& wrapper, std::optional<double> chosen) const;

  std::shared_ptr<State> state_;
};

}  // namespace kiln
