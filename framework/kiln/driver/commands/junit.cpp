#include "kiln/driver/commands/junit.hpp"

#include <pugixml.hpp>
#include <unicode/regex.h>

#include <map>
#include <sstream>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln::internal {
namespace {

// pugixml does not check its text, and XML has no escape for control characters or for bytes that are not UTF-8.
// Those bytes decode to U+FFFD, and both become '?'.
std::string xml_safe(const std::string& bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString letters = icu::UnicodeString::fromUTF8(bytes);
  icu::RegexMatcher barred(uR"([\x00-\x08\x0B-\x1F\uFFFD-\uFFFF])", letters, 0, status);
  std::string text;
  barred.replaceAll(u"?", status).toUTF8String(text);
  if (U_FAILURE(status) != 0) throw Error("Cannot write JUnit's XML: {}.", u_errorName(status));
  return text;
}

const char* tag_of(Verdict::Kind kind) {
  return kind == Verdict::Kind::failed ? "failure" : kind == Verdict::Kind::bad_input ? "error" : "skipped";
}

}  // namespace

std::string junit(const std::vector<Verdict>& verdicts) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuite");
  std::map<std::string, int> counts;
  double total = 0;
  for (const auto& [deck, kind, lines, seconds] : verdicts) {
    total += seconds;
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = "kiln";
    test.append_attribute("name") = xml_safe(deck).c_str();
    test.append_attribute("time") = fmt::format("{:.3f}", seconds).c_str();
    if (kind == Verdict::Kind::passed) continue;
    ++counts[tag_of(kind)];
    pugi::xml_node outcome = test.append_child(tag_of(kind));
    outcome.append_attribute("message") = xml_safe(lines.at(0)).c_str();
    outcome.text() = xml_safe(join(lines, "\n")).c_str();
  }
  suite.append_attribute("name") = "kiln";
  suite.append_attribute("tests") = verdicts.size();
  suite.append_attribute("failures") = counts["failure"];
  suite.append_attribute("errors") = counts["error"];
  suite.append_attribute("skipped") = counts["skipped"];
  suite.append_attribute("time") = fmt::format("{:.3f}", total).c_str();
  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace kiln::internal
