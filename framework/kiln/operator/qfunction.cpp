#include "kiln/operator/qfunction.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>
#include <optional>

#include "kiln/core/text.hpp"
#include "kiln/operator/terms/qfunction_state.hpp"

namespace kiln {

namespace {

bool is_in_identifier(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80; }

void require_type_name(const std::string& name) {
  const auto is_allowed = [](char letter) {
    return is_in_identifier(letter) || std::string_view(":<>, -").find(letter) != std::string_view::npos;
  };
  if (name.empty() || !std::ranges::all_of(name, is_allowed)) {
    throw InputError("'{}' is not the name of a C++ struct.", name);
  }
}

Source declare(const std::string& text, const std::string& name, const QFunctionOptions& options) {
  require_type_name(name);
  Source source{.name = name, .defines = {options.defines.begin(), options.defines.end()}, .linked = options.linked};
  source.include_folders.assign(options.include_folders.begin(), options.include_folders.end());
  source.text = fmt::format(
      "#include <cmath>\n"
      "#include \"kiln/kernel/context.hpp\"\n"
      "using namespace kiln;\n"
      "#line 1 \"{0}\"\n"
      "{1}\n"
      "#line 1 \"the name of the QFunction\"\n"
      "using KilnUserFunction = {0};\n"
      "#line 1 \"Kiln's kernel for {0}\"\n",
      name, text);
  return source;
}

std::vector<Context::Field> fields_of(const kernel::Description& description) {
  std::vector<Context::Field> fields;
  std::string_view names = description.names;
  for (int i = 0; i < description.fields; ++i) {
    std::string name(names.substr(0, names.find(',')));
    names.remove_prefix(std::min(names.size(), name.size() + 1));
    std::erase(name, ' ');
    fields.push_back({name, description.types[i], description.lengths[i]});
    fields.back().extents.assign(description.extents[i], std::ranges::find(description.extents[i], 0));
  }
  return fields;
}

std::string exact_literal(double value) {
  if (std::isfinite(value)) return fmt::format("{:a}", value);
  return std::isnan(value) ? "(0.0 / 0.0)" : value > 0 ? "(1.0 / 0.0)" : "(-1.0 / 0.0)";
}

}  // namespace

QFunction QFunction::from_file(const Runtime& runtime, const std::filesystem::path& header, const std::string& name,
                               const QFunctionOptions& options) {
  const std::string path = std::filesystem::absolute(header).lexically_normal();
  runtime.communicator().agree([&] {
    if (path.find_first_of("\"\\\n\r") != std::string::npos) {
      throw InputError("{}: a header's path cannot have a quotation mark, a backslash or a line break.", path);
    }
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) throw InputError("{}: there is no such header.", path);
  });
  return from_source(runtime, fmt::format("#include \"{}\"", path), name, options);
}

QFunction QFunction::from_source(const Runtime& runtime, const std::string& text, const std::string& name,
                                 const QFunctionOptions& options) {
  const Source declaration = declare(text, name, options);
  Source describing = declaration;
  describing.optimisation = Optimisation::quick;
  describing.text += "KILN_KEEP constinit kernel::Described<KilnUserFunction> kiln_description{};\n";
  const Module module = runtime.jit().compile_portable(describing);

  kernel::Description description;
  const std::size_t start = module.image().find(description.marker);
  if (start == std::string_view::npos) throw Error("The compiler left the fields of {} out of its binary.", name);
  const char* record = module.image().data() + start;
  std::memcpy(&description, record, sizeof description);
  std::size_t numbers = 0;
  for (int i = 0; i < description.fields; ++i) numbers += std::max(description.lengths[i], 1);
  std::vector<double> defaults(numbers);
  std::copy_n(record + sizeof description, numbers * sizeof(double), reinterpret_cast<char*>(defaults.data()));

  return QFunction(std::make_shared<State>(State{runtime, name, declaration, description.promises,
                                                 Context(runtime.device(), name, fields_of(description), defaults)}));
}

QFunction& QFunction::set(const std::string& field, double value) { return set(field, std::vector{value}); }

QFunction& QFunction::set(const std::string& field, const std::vector<double>& values) {
  context().set(field, values);
  return *this;
}

QFunction& QFunction::bake(const std::string& field) {
  context().bake(field);
  return *this;
}

QFunction& QFunction::attach(internal::Attachments attachments) {
  const internal::Attachments& attached = state_->attached = std::move(attachments);
  if (attached.tables.empty() && attached.inputs.empty()) return *this;
  state_->tables_offset = context().append(runtime().device(), attached.tables);
  state_->declaration.defines["KILN_INPUTS"] = std::to_string(attached.inputs.size());
  return *this;
}

const std::vector<std::shared_ptr<const internal::ElementField>>& QFunction::inputs() const {
  return state_->attached.inputs;
}
Context& QFunction::context() const { return state_->context; }
const std::string& QFunction::name() const { return state_->name; }
const kernel::Promises& QFunction::promises() const { return state_->promises; }
const Runtime& QFunction::runtime() const { return state_->runtime; }

Source QFunction::source() const {
  Source source = state_->declaration;
  source.text +=
      "struct KilnPlainFunction : KilnUserFunction {\n"
      "  KILN_INLINE explicit KilnPlainFunction(const void* kiln_memory) : KilnUserFunction{} {\n";
  const std::optional<Size>& tables = state_->tables_offset;
  source.text += tables ? fmt::format("    kiln::kernel::load_attached(*this, kiln_memory, {});\n", *tables)
                        : "    kiln::kernel::load_fields(*this, kiln_memory);\n";
  for (const Context::Field& field : context().fields()) {
    if (!field.is_baked) continue;
    std::vector<std::string> literals;
    for (const double value : context().get(field.name)) literals.push_back(exact_literal(value));
    const std::string define = fmt::format("KILN_BAKED_{}", &field - context().fields().data());
    source.defines[define] = internal::join(literals);
    source.text += fmt::format("    kiln::kernel::bake({}, {{{}}});\n", field.name, define);
  }
  source.text += fmt::format("  }}\n}};\nusing KilnFunction = {};\n", state_->type);
  if (state_->origin) source.text = "#include \"kiln/kernel/adaptors/derivatives.hpp\"\n" + source.text;
  return source;
}

}  // namespace kiln
