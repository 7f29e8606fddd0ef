#include "kiln/jit/compilers/ptx.hpp"

#include <algorithm>
#include <charconv>

#include "kiln/device/gpu_limits.hpp"

namespace kiln::internal {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// Empty if the mark is not there.
std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == nowhere ? "" : text.substr(at + mark.size());
}

std::string_view before(std::string_view text, std::string_view mark) { return text.substr(0, text.find(mark)); }

int leading_number(std::string_view text, int fallback) {
  std::from_chars(text.data(), text.data() + text.size(), fallback);
  return fallback;
}

int number_before(std::string_view text, std::string_view unit) {
  if (text.find(unit) == nowhere) return 0;
  text = before(text, unit);
  return leading_number(text.substr(text.find_last_not_of("0123456789") + 1), 0);
}

// Of ".u64 .ptr .align 1 name" or ".align 8 .b8 name[24]".
int parameter_bytes(std::string_view declaration) {
  int bits = 0;
  for (std::string_view rest = after(declaration, "."); bits == 0 && !rest.empty(); rest = after(rest, ".")) {
    bits = leading_number(rest.substr(1), 0);
  }
  return bits / 8 * leading_number(after(declaration, "["), 1);
}

// Registers go to warps in eights per thread, and a multiprocessor's four parts each hold whole warps.
int threads_with(int registers) {
  const GpuLimits limits;
  const int per_warp = static_cast<int>(divide_up(std::max(registers, 1), 8)) * 8 * limits.warp_threads;
  return std::min(limits.threads_per_block,
                  limits.registers_per_multiprocessor / per_warp / 4 * 4 * limits.warp_threads);
}

// Of "(.param .b64 result) NAME(...".
std::string_view function_name(std::string_view declaration) {
  declaration.remove_prefix(std::min(declaration.size(), declaration.find_first_not_of(' ')));
  if (declaration.starts_with('(')) declaration = after(declaration, ") ");
  return declaration.substr(0, declaration.find_first_of("(;\n "));
}

// Makes the text's functions private to the program.
std::string without_exports(std::string_view ptx) {
  constexpr std::string_view exported = ".visible .func";
  std::string result(before(ptx, exported));
  for (ptx = after(ptx, exported); !ptx.empty(); ptx = after(ptx, exported))
    result.append(".func").append(before(ptx, exported));
  return result;
}

bool defines(std::string_view ptx, std::string_view name) {
  for (ptx = after(ptx, "\n.func"); !ptx.empty(); ptx = after(ptx, "\n.func")) {
    if (function_name(ptx) == name) return true;
  }
  return false;
}

// Gives each of the text's external functions that the other text defines to `rewrite`, without its ".extern".
template <class Rewrite>
std::string resolved(std::string_view text, std::string_view other, const Rewrite& rewrite) {
  constexpr std::string_view external = ".extern .func";
  std::string result(before(text, external));
  for (text = after(text, external); !text.empty(); text = after(text, external)) {
    const std::string_view declaration = before(text, ";");
    result +=
        defines(other, function_name(declaration)) ? rewrite(declaration) : fmt::format("{}{};", external, declaration);
    result += before(after(text, ";"), external);
  }
  return result;
}

}  // namespace

std::string joined_ptx(std::string_view main_ptx, std::string_view library_ptx) {
  const std::string main = without_exports(main_ptx), library = without_exports(library_ptx);
  const auto announce = [](std::string_view declaration) { return fmt::format(".func{};", declaration); };
  const auto drop = [](std::string_view) { return std::string(); };
  // The library goes first, so that inline PTX can call it without a declaration.
  constexpr std::string_view end_of_head = ".address_size 64";
  return fmt::format("{}{}{}{}", before(main, end_of_head), end_of_head,
                     resolved(after(library, end_of_head), main, announce),
                     resolved(after(main, end_of_head), library, drop));
}

void describe_kernel(Binary& binary, const std::string& symbol, std::string_view ptx, std::string_view assembler_log) {
  const std::string_view head = before(after(ptx, ".entry " + symbol + "("), "{");
  if (head.empty()) throw InputError("{} is not a kernel. Mark it KILN_KERNEL.", symbol);
  std::vector<int> sizes;
  for (std::string_view rest = after(before(head, ")"), ".param"); !rest.empty(); rest = after(rest, ".param")) {
    sizes.push_back(parameter_bytes(before(rest, ",")));
  }

  const std::string_view report = after(assembler_log, "Function properties for " + symbol + "\n");
  const std::string_view usage = before(after(report, "Used "), "\n");
  const int registers = leading_number(usage, 0), most_threads = threads_with(registers);
  binary.symbols.push_back(symbol);
  binary.parameter_sizes.push_back(std::move(sizes));
  binary.attributes.push_back(
      {.registers = registers,
       .local_bytes = number_before(report, " bytes stack frame"),
       .static_shared_bytes = number_before(usage, " bytes smem"),
       .max_threads = std::min(most_threads, leading_number(after(head, ".maxntid "), most_threads))});
}

}  // namespace kiln::internal
