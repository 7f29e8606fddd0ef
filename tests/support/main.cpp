#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

#include "kiln/comm/communicator.hpp"

namespace {

// Ranks other than the first speak only of their failures.
class FailurePrinter : public testing::EmptyTestEventListener {
 public:
  explicit FailurePrinter(int rank) : rank_(rank) {}

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    const char* file = result.file_name() == nullptr ? "?" : result.file_name();
    std::fprintf(stderr, "rank %d: %s:%d: %s\n", rank_, file, result.line_number(), result.message());
  }

 private:
  int rank_;
};

}  // namespace

int main(int argc, char** argv) {
  setenv("KILN_TEST_DEVICE", "1", /*overwrite=*/0);
  testing::InitGoogleTest(&argc, argv);
  const kiln::Communicator world;
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  if (world.rank() != 0) {
    delete tests.listeners().Release(tests.listeners().default_result_printer());
    tests.listeners().Append(new FailurePrinter(world.rank()));
  }
  if (world.any(RUN_ALL_TESTS() != 0)) return 1;
  constexpr int skipped = 77;
  return world.any(tests.successful_test_count() > 0) ? 0 : skipped;
}
