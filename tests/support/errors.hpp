#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>

#include "kiln/core/error.hpp"

namespace kiln::testing {

/// For EXPECT_TRUE: the work throws this kind of error, with all the phrases in its message.
template <class Kind = InputError, class Work>
::testing::AssertionResult fails_with(const Work& work, std::initializer_list<std::string> phrases) {
  try {
    work();
  } catch (const Kind& error) {
    for (const std::string& phrase : phrases) {
      if (std::string(error.what()).find(phrase) == std::string::npos) {
        return ::testing::AssertionFailure() << "'" << phrase << "' is missing from: " << error.what();
      }
    }
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace kiln::testing
