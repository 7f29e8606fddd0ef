#include "kiln/deck/spelling.hpp"

#include <unicode/regex.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <limits>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln::internal {
namespace {

// ICU calls this with the bytes that are not UTF-8, which in a deck are Latin-1.
void as_latin1(const void* /*context*/, UConverterToUnicodeArgs* out, const char* bytes, int32_t count,
               UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;  // The converter is only being reset or closed.
  const icu::UnicodeString letters(bytes, count, "ISO-8859-1");
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(out, letters.getBuffer(), letters.length(), 0, status);
}

void replace_all(icu::UnicodeString& text, const std::string& pattern, const char16_t* replacement,
                 UErrorCode& status) {
  icu::RegexMatcher matcher(icu::UnicodeString::fromUTF8(pattern), text, UREGEX_MULTILINE | UREGEX_UNIX_LINES, status);
  text = matcher.replaceAll(replacement, status);
}

// yaml-cpp could decode UTF-16 itself, but it refuses tabs and lone CRs, so the text is needed before it parses.
icu::UnicodeString decode(const std::string& bytes, UErrorCode& status) {
  const auto size = static_cast<int32_t>(bytes.size());
  const char* marked = ucnv_detectUnicodeSignature(bytes.data(), size, nullptr, &status);
  const icu::LocalUConverterPointer converter(ucnv_open(marked != nullptr ? marked : "UTF-8", &status));
  ucnv_setToUCallBack(converter.getAlias(), as_latin1, nullptr, nullptr, nullptr, &status);
  icu::UnicodeString text(bytes.data(), size, converter.getAlias(), status);
  // Byte-order marks and zero-width spaces, then line ends.
  replace_all(text, R"([\uFEFF\u200B])", u"", status);
  replace_all(text, R"(\r\n?)", u"\n", status);
  return text;
}

std::string encode(const icu::UnicodeString& letters, UErrorCode status, const std::string& file) {
  if (U_FAILURE(status) != 0) throw InputError("{}: cannot read the text: {}.", file, u_errorName(status));
  std::string text;
  return letters.toUTF8String(text);
}

// Typographic characters become ASCII only where they are YAML's syntax, so that names and paths stay as typed.
void straighten_syntax(icu::UnicodeString& text, UErrorCode& status) {
  const auto replace = [&](const std::string& pattern, const char16_t* replacement) {
    replace_all(text, pattern, replacement, status);
  };
  // A no-break space after a blank, punctuation or an anchor, and then one before punctuation or the end of the line.
  replace(R"([\u00A0\u202F](?<=(?:^|[\s:,\[{?−-]|[&!]\S{1,99}).))", u" ");
  replace(R"([\u00A0\u202F](?=\h*(?:$|[:,\]}#])))", u" ");
  // The dashes of a list item, of "---" and of a block scalar's ">-".
  replace(R"(−(?<=^[\h−-]{1,99}|[|>]−)(?=−{0,2}(?:\s|$)))", u"-");
  // YAML's escaped quotes, \" and ''.
  replace(R"(\\[“”])", uR"(\\")");
  replace(R"(['‘’]{2}(?<=\w..)(?=\w))", u"''");
  // Quotes round a whole key or value. Between them, quotes in pairs and apostrophes are part of the text.
  const std::string start = R"(((?:^|[\[{,:]|[?-]\h)\h*+(?:[&!]\S{1,99}\h++){0,2}))", end = R"((?=\h*(?:$|[:,\]}#])))";
  replace(start + R"(["“”]((?:\\[\s\S]|“[^"“”]*+”|[^"“”\\])*?)["“”])" + end, u"$1\"$2\"");
  replace(start + R"(['‘’]((?:''|‘[^'‘’]*+’|(?<=[\w’])’|[^'‘’])*?)['‘’])" + end, u"$1'$2'");
}

// YAML forbids tabs in indentation. Their meaning is clear unless other lines are indented with spaces.
std::string without_tabs(std::string text, const std::string& file) {
  int line = 0, tab_line = 0;
  bool has_spaces = false;
  for (std::size_t start = 0; start < text.size(); start = std::min(text.find('\n', start), text.size()) + 1) {
    ++line;
    const std::size_t end = text.find_first_not_of(" \t", start);
    if (end == std::string::npos || text[end] == '\n' || text[end] == '#') continue;
    const std::string_view indentation = std::string_view(text).substr(start, end - start);
    has_spaces = has_spaces || indentation.find(' ') != std::string_view::npos;
    if (tab_line == 0 && indentation.find('\t') != std::string_view::npos) tab_line = line;
  }
  if (tab_line != 0 && has_spaces && !text.starts_with('{')) {
    throw InputError("{}:{}: the deck is indented with both tabs and spaces. Use spaces.", file, tab_line);
  }
  std::ranges::replace(text, '\t', ' ');
  return text;
}

}  // namespace

std::string read_bytes(const Communicator& ranks, const std::filesystem::path& file, std::string_view what, Size most) {
  std::string bytes;
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    bytes.resize(most + 1);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rb"), std::fclose);
    if (stream) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stream.get()));
    if (!stream || std::ferror(stream.get()) != 0) {
      throw InputError("{}: cannot read the {}: {}.", file.string(), what, std::strerror(errno));
    }
    if (std::ssize(bytes) > most) {
      throw InputError("{}: a {} may have at most {}.", file.string(), what, format_bytes(most));
    }
  });
  ranks.broadcast(bytes);
  return bytes;
}

std::string as_utf8(const std::string& bytes, const std::string& file) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString letters = decode(bytes, status);
  return encode(letters, status, file);
}

std::string clean_text(const std::string& bytes, const std::string& file) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString letters = decode(bytes, status);
  straighten_syntax(letters, status);
  std::string text = encode(letters, status, file);
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\t' && byte != '\n'; };
  if (const auto control = std::ranges::find_if(text, is_control); control != text.end()) {
    throw InputError("{}:{}: character U+{:04X} is not text. Save the deck as UTF-8.", file,
                     std::count(text.begin(), control, '\n') + 1, int{*control});
  }
  return without_tabs(std::move(text), file);
}

std::optional<double> take_number(std::string_view& text) {
  if (text.find_first_of("0123456789.") != 0) return {};
  std::string digits(text.substr(0, text.find_first_not_of("0123456789.eEdD+-")));
  std::ranges::replace_if(digits, [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc::invalid_argument) return {};
  text.remove_prefix(end - digits.data());
  return error == std::errc{} ? value : std::numeric_limits<double>::infinity();
}

std::optional<double> parse_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const std::optional<double> size = take_number(text);
  if (!size || !std::isfinite(*size) || text.find_first_not_of(' ') != std::string_view::npos) return {};
  return is_negative ? -*size : *size;
}

}  // namespace kiln::internal
