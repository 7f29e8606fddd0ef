#include "kiln/jit/unit.hpp"

#include <algorithm>
#include <cctype>

#include "kiln/core/error.hpp"
#include "kiln/core/system.hpp"
#include "kiln/core/text.hpp"
#include "kiln/jit/embedded.hpp"

namespace kiln::internal {
namespace {

namespace fs = std::filesystem;

constexpr int not_found = -1;
constexpr std::string_view standard_folder = "kiln/pointwise/std/";

std::string header_name(int number) { return fmt::format("kiln_header_{}.hpp", number); }

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += std::iscntrl(static_cast<unsigned char>(c)) != 0 ? ' ' : c;
  }
  return literal + '"';
}

std::string from_line_one(std::string_view path, std::string_view text) {
  // The second line break ends a last line that ends in a backslash.
  return fmt::format("#line 1 {}\n{}\n\n", string_literal(path), text);
}

// Takes blanks and then the word from the front of the text, if they are there.
bool take(std::string_view& text, std::string_view word) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

bool made_of(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char c) {
    return std::isalnum(c) != 0 || punctuation.find(static_cast<char>(c)) != std::string_view::npos;
  });
}

std::string define(const std::string& name, const std::string& value) {
  if (!made_of(name, "_") || std::isdigit(name[0]) != 0) {
    throw InputError("The define {} needs a name of letters, digits and underscores.", string_literal(name));
  }
  const std::string_view trimmed(value.data(), value.find_last_not_of(" \t\f\v") + 1);
  if (trimmed.find_first_of({"\n\r\0", 3}) != std::string::npos || trimmed.ends_with('\\') ||
      trimmed.find("/*") != std::string::npos) {
    throw InputError("The value of the define {} must be one line, with no /* and no backslash at its end.", name);
  }
  return fmt::format("#define {} {}\n", name, trimmed);
}

std::string standard_headers() {
  std::vector<std::string> names;
  for (const EmbeddedFile* file = embedded_files; file->name != nullptr; ++file) {
    if (std::string_view name = file->name; take(name, standard_folder)) names.push_back(fmt::format("<{}>", name));
  }
  return join(names);
}

}  // namespace

Unit::Unit(const Source& source) : source_(source) {
  for (const std::string& kernel : source.kernels) {
    if (!made_of(kernel, "_:<>, *()-")) throw InputError("{} is not the name of a kernel.", string_literal(kernel));
  }
  preamble_ = with_includes_resolved("#include \"kiln/kernel/host_entry.hpp\"\n", {.embedded = true});
  for (const auto& [name, value] : source.defines) preamble_ += define(name, value);
  source_.text = with_includes_resolved(source.text, {});
}

std::string Unit::with_includes_resolved(std::string_view text, const Origin& origin) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::string result;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    std::string_view rest = line;
    if (take(rest, "#") && take(rest, "include") && take(rest, "")) {
      result += resolve(rest, origin);
    } else {
      result += line;
    }
    result += '\n';
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return result;
}

// The line that replaces "#include OPERAND".
std::string Unit::resolve(std::string_view operand, const Origin& origin) {
  const bool quoted = operand.starts_with('"');
  const std::size_t end = operand.find(quoted ? '"' : '>', 1);
  if ((!quoted && !operand.starts_with('<')) || end == std::string_view::npos) {
    return fmt::format("#error \"In a kernel, #include takes a file name in quotes or angle brackets, not\" {}",
                       operand);
  }
  const std::string name(operand.substr(1, end - 1));
  const std::string_view comment = operand.substr(end + 1);

  int number = add_embedded(name);
  if (number == not_found && quoted) {
    const fs::path beside = fs::path(origin.path).parent_path() / name;
    number = origin.embedded ? add_embedded(beside) : add_from_disk(beside);
  }
  for (const std::string& folder : source_.include_folders) {
    if (number == not_found && !origin.embedded) number = add_from_disk(fs::path(folder) / name);
  }
  if (number == not_found) number = add_embedded(std::string(standard_folder) + name);
  if (number == not_found && fs::path(name).is_absolute()) number = add_from_disk(name);
  if (number != not_found) return fmt::format("#include \"{}\"{}", header_name(number), comment);

  const std::string message =
      quoted
          ? fmt::format("Cannot find '{}' beside this file, in the include folders or among Kiln's kernel headers.",
                        name)
          : fmt::format("Kernels cannot include <{}>. Of the standard library they have {}.", name, standard_headers());
  return fmt::format("#error {}{}", string_literal(message), comment);
}

int Unit::add_embedded(const fs::path& name) {
  const std::string normal = name.lexically_normal();
  for (const EmbeddedFile* file = embedded_files; file->name != nullptr; ++file) {
    if (normal == file->name) return add({normal, true}, file->text);
  }
  return not_found;
}

int Unit::add_from_disk(const fs::path& path) {
  const std::optional<std::string> text = read_whole_file(path);
  return text ? add({fs::canonical(path), false}, *text) : not_found;
}

int Unit::add(const Origin& origin, std::string_view text) {
  const int number = static_cast<int>(std::ranges::find(headers_, origin.path, &File::name) - headers_.begin());
  if (number == std::ssize(headers_)) {
    headers_.push_back({.name = origin.path});
    std::string resolved = with_includes_resolved(text, origin);
    headers_[number].text = std::move(resolved);
  }
  return number;
}

std::vector<std::string_view> Unit::contents() const {
  std::vector<std::string_view> parts{preamble_, source_.text};
  for (const File& header : headers_) parts.emplace_back(header.text);
  parts.emplace_back("kernels");
  parts.insert(parts.end(), source_.kernels.begin(), source_.kernels.end());
  return parts;
}

std::vector<Unit::File> Unit::files(const std::string& epilogue) const {
  std::vector<File> files{{main_name, preamble_ + from_line_one(source_.name, source_.text) +
                                          from_line_one("the list of kernels", epilogue)}};
  for (int number = 0; number < std::ssize(headers_); ++number) {
    files.push_back({header_name(number), from_line_one(headers_[number].name, headers_[number].text)});
  }
  return files;
}

void Unit::write(const fs::path& folder, const std::string& epilogue) const {
  for (const File& file : files(epilogue)) write_whole_file(folder / file.name, file.text);
  if (!source_.linked.object_file.empty()) write_whole_file(folder / object_name, source_.linked.object_file);
}

}  // namespace kiln::internal
