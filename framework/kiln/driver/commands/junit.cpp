#include "kiln/driver/commands/junit.hpp"

#include <fmt/core.h>

#include <map>
#include <string_view>

#include "kiln/core/text.hpp"

namespace kiln::internal {
namespace {

// The bytes of the text's first character, or 0 if that is not UTF-8 or is barred from XML.
std::size_t character_bytes(std::string_view text) {
  const unsigned char lead = text[0];
  if (lead < 0x80) return lead >= ' ' || lead == '\n' || lead == '\t' ? 1 : 0;
  const std::size_t bytes = lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (bytes == 0 || bytes > text.size()) return 0;
  unsigned code = lead & 0xFF >> bytes;
  for (const unsigned char next : text.substr(1, bytes - 1)) {
    if (next >> 6 != 2) return 0;
    code = code << 6 | (next & 0x3F);
  }
  if (bytes == 4) return code >= 0x10000 && code <= 0x10FFFF ? 4 : 0;
  return bytes == 2 || (code >= 0x800 && code < 0xD800) || (code >= 0xE000 && code < 0xFFFE) ? bytes : 0;
}

std::string xml_text(std::string_view text) {
  std::string xml;
  while (!text.empty()) {
    const std::size_t bytes = character_bytes(text);
    if (bytes == 0) {
      xml += '?';
    } else if (text.find_first_of("<>&\"") == 0) {
      xml += fmt::format("&#{};", int{text[0]});
    } else {
      xml += text.substr(0, bytes);
    }
    text.remove_prefix(bytes == 0 ? 1 : bytes);
  }
  return xml;
}

const char* tag_of(Verdict::Kind kind) {
  return kind == Verdict::Kind::failed ? "failure" : kind == Verdict::Kind::bad_input ? "error" : "skipped";
}

}  // namespace

std::string junit(const std::vector<Verdict>& verdicts) {
  std::string cases;
  std::map<std::string, int> counts;
  double total = 0;
  for (const auto& [deck, kind, lines, seconds] : verdicts) {
    total += seconds;
    cases += fmt::format(R"(  <testcase classname="kiln" name="{}" time="{:.3f}">)", xml_text(deck), seconds);
    if (kind != Verdict::Kind::passed) {
      ++counts[tag_of(kind)];
      cases += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", tag_of(kind), xml_text(lines.at(0)),
                           xml_text(internal::join(lines, "\n")));
    }
    cases += "</testcase>\n";
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="kiln" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}">
{}</testsuite>
)",
                     verdicts.size(), counts["failure"], counts["error"], counts["skipped"], total, cases);
}

}  // namespace kiln::internal
