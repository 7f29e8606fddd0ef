// A QFunction in Rust is a generated C++ struct, of the same name and fields, that calls the crate's functions.

#include <algorithm>
#include <cmath>
#include <sstream>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/operator/qfunction.hpp"

namespace kiln {
namespace {

using internal::join;

constexpr std::string_view marker = "\x7f<Kiln Rust v1>\x7f";
// They travel in registers on a GPU.
constexpr std::size_t max_context_numbers = 128;

// As in export.rs. The fields' defaults follow it.
struct alignas(8) Description {
  char marker[16];
  std::uint32_t components;
  bool is_linear, varies_in_time;
  std::uint32_t lengths[64];
  char names[2048];
};

struct Form {
  Description description;
  std::string name;
  std::vector<std::string> fields;
  std::vector<double> defaults;
};

Form read_form(std::string_view bytes) {
  Form form{};
  bytes.copy(reinterpret_cast<char*>(&form.description), sizeof(Description));
  std::istringstream words(form.description.names);
  words >> form.name;
  for (std::string field; words >> field;) {
    form.defaults.resize(form.defaults.size() + std::max(form.description.lengths[form.fields.size()], 1U));
    form.fields.push_back(field);
  }
  if (form.defaults.size() > max_context_numbers) {
    throw InputError("The fields of {} hold {} numbers, and a QFunction in Rust may have {}.", form.name,
                     form.defaults.size(), max_context_numbers);
  }
  bytes.copy(reinterpret_cast<char*>(form.defaults.data()), form.defaults.size() * sizeof(double), sizeof(Description));
  return form;
}

Form find_form(std::string_view object, const std::string& name, const std::string& crate) {
  std::vector<std::string> names;
  for (std::size_t at = object.find(marker); at != std::string::npos; at = object.find(marker, at + 1)) {
    Form form = read_form(object.substr(at));
    if (form.name == name) return form;
    names.push_back(form.name);
  }
  throw InputError("The crate {} has no QFunction '{}'. {}", crate, name,
                   names.empty() ? "Define one with the macro qfunction! of this Kiln's crate kiln-qfunction."
                                 : internal::suggest(name, names));
}

// Declares the fields, with their defaults.
std::string members(const Form& form) {
  std::string text;
  auto next = form.defaults.begin();
  for (std::size_t f = 0; f < form.fields.size(); ++f) {
    const std::uint32_t length = form.description.lengths[f];
    std::vector<std::string> values(std::max(length, 1U));
    for (std::string& value : values) {
      if (!std::isfinite(*next)) throw InputError("The default of {}::{} must be finite.", form.name, form.fields[f]);
      value = fmt::format("{:.17e}", *next++);
    }
    text += fmt::format("  double {}{} = {{{}}};\n", form.fields[f], length == 0 ? "" : fmt::format("[{}]", length),
                        join(values));
  }
  return form.fields.empty() ? text : text + fmt::format("  KILN_FIELDS({})\n", join(form.fields));
}

// The call is written in PTX, because NVRTC would copy a struct argument through local memory.
std::string gpu_call(const std::string& symbol, int inputs, int context_numbers, int outputs) {
  std::string code = fmt::format("{{ .param .align 8 .b8 kiln_in[{}]; .param .align 8 .b8 kiln_out[{}]; ",
                                 8 * (inputs + context_numbers), 8 * outputs);
  std::vector<std::string> read, written;
  for (int i = 0; i < inputs + context_numbers; ++i) {
    code += fmt::format("st.param.f64 [kiln_in+{}], %{}; ", 8 * i, outputs + i);
    read.push_back(i < inputs ? fmt::format("\"d\"(in[{}])", i) : fmt::format("\"d\"(context[{}])", i - inputs));
  }
  code += fmt::format("call (kiln_out), {}, (kiln_in); ", symbol);
  for (int i = 0; i < outputs; ++i) {
    code += fmt::format("ld.param.f64 %{}, [kiln_out+{}]; ", i, 8 * i);
    written.push_back(fmt::format("\"=d\"(out[{}])", i));
  }
  return fmt::format("asm(\"{}}}\" : {} : {});", code, join(written), join(read));
}

std::string entry(const Form& form, int dimension, bool is_dual) {
  const std::string symbol = fmt::format("kiln_rust_{}_{}_{}", form.name, is_dual ? "dual" : "value", dimension);
  const int unknown = static_cast<int>(form.description.components) * (is_dual ? 2 : 1);
  const int inputs = 2 * dimension + 1 + unknown * (2 + dimension), outputs = unknown * (1 + dimension);
  return fmt::format(R"(extern "C" void {0}(const double*, const double*, double*);
template <> KILN_INLINE void kiln::kernel::rust_entry<{1}, {2}>(const double* context, const double* in, double* out) {{
#if KILN_GPU
  {3}
#else
  {0}(context, in, out);
#endif
}}
)",
                     symbol, dimension, is_dual,
                     gpu_call(symbol, inputs, static_cast<int>(form.defaults.size()), outputs));
}

std::string wrapper(const Form& form) {
  std::string text = "#include \"kiln/kernel/adaptors/rust_form.hpp\"\n";
  for (const int dimension : {1, 2, 3}) text += entry(form, dimension, false) + entry(form, dimension, true);
  return text + fmt::format(R"(struct {} {{
{}  static constexpr bool is_linear = {}, varies_in_time = {};
  KILN_INLINE auto operator()(const auto& kiln_at) const {{ return kiln::kernel::rust_form<{}>(this, kiln_at); }}
}};
)",
                            form.name, members(form), form.description.is_linear, form.description.varies_in_time,
                            form.description.components);
}

}  // namespace

QFunction QFunction::from_rust(const Runtime& runtime, const std::filesystem::path& crate, const std::string& name) {
  const LinkedCode code = runtime.jit().build_rust(crate);
  return from_source(runtime, wrapper(find_form(code.object_file, name, crate)), name, {.linked = code});
}

}  // namespace kiln
