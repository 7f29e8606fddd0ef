#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <functional>
#include <string>
#include <utility>

namespace kiln {

/// Where Kiln's messages go, a whole line at a time.
class Log {
 public:
  enum class Level {
    progress,  ///< What is being done.
    notice,    ///< Kiln chose something that the user may not expect.
    warning,
  };
  using Sink = std::function<void(Level, const std::string&)>;

  /// Without a sink the log is silent.
  explicit Log(Sink sink = {}) : sink_(std::move(sink)) {}

  /// Writes notices and warnings to standard error, and progress to standard output if asked.
  static Log terminal(bool with_progress) {
    return Log([with_progress](Level level, const std::string& line) {
      if (level != Level::progress) {
        fmt::print(stderr, "{}: {}\n", level == Level::notice ? "notice" : "warning", line);
      } else if (with_progress) {
        fmt::print("{}\n", line);
        std::fflush(stdout);
      }
    });
  }

  template <class... Values>
  void progress(fmt::format_string<Values...> text, Values&&... values) const {
    if (sink_) sink_(Level::progress, fmt::format(text, std::forward<Values>(values)...));
  }
  template <class... Values>
  void notice(fmt::format_string<Values...> text, Values&&... values) const {
    if (sink_) sink_(Level::notice, fmt::format(text, std::forward<Values>(values)...));
  }
  template <class... Values>
  void warning(fmt::format_string<Values...> text, Values&&... values) const {
    if (sink_) sink_(Level::warning, fmt::format(text, std::forward<Values>(values)...));
  }

 private:
  Sink sink_;
};

}  // namespace kiln
