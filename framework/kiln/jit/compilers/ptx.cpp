#include "kiln/jit/compilers/ptx.hpp"

#include <algorithm>
#include <charconv>
#include <regex>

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

// The size of a parameter declared as ".u64 .ptr .align 1 name" or ".align 8 .b8 name[24]".
int parameter_bytes(std::string_view declaration) {
  int bits = 0;
  for (std::string_view rest = after(declaration, "."); bits == 0 && !rest.empty(); rest = after(rest, ".")) {
    bits = leading_number(rest.substr(1), 0);
  }
  return bits / 8 * leading_number(after(declaration, "["), 1);
}

// The largest block for a kernel with this many registers a thread. CUDA rounds them up to a multiple of 8, and each of
// a multiprocessor's 4 sub-partitions holds whole warps.
int threads_with(int registers) {
  const GpuLimits limits;
  const int per_warp = static_cast<int>(divide_up(std::max(registers, 1), 8)) * 8 * limits.warp_threads;
  return std::min(limits.threads_per_block,
                  limits.registers_per_multiprocessor / per_warp / 4 * 4 * limits.warp_threads);
}

}  // namespace

std::string joined_ptx(std::string_view main_ptx, std::string_view library_ptx) {
  // The four system calls of PTX stay external: the driver supplies them.
  static const std::regex external(R"(\.extern (\.func(?![^;]*\b(?:vprintf|malloc|free|__assertfail)\b)[^;]*;))");
  static const std::regex exported(R"(\.visible \.func)");
  constexpr std::string_view end_of_head = ".address_size 64";
  // The library goes first, so that inline PTX can call it without a declaration.
  const std::string both = fmt::format("{}{}", after(library_ptx, end_of_head), after(main_ptx, end_of_head));
  const std::string body = std::regex_replace(both, exported, ".func");
  // In one module, a function's declaration must come before its definition, and without ".extern".
  const std::string declarations = std::regex_replace(body, external, "\n$1", std::regex_constants::format_no_copy);
  return fmt::format("{}{}{}{}", before(main_ptx, end_of_head), end_of_head, declarations,
                     std::regex_replace(body, external, ""));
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
