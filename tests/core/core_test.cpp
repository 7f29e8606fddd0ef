#include <gtest/gtest.h>

#include <cstdint>

#include "kiln/core/host.hpp"
#include "kiln/core/text.hpp"
#include "kiln/core/timers.hpp"

namespace kiln::internal {

TEST(Text, SuggestsOnlyANameThatIsClose) {
  EXPECT_EQ(suggest("tolerence", {"steps", "tolerance"}),
            "Did you mean 'tolerance'? The choices are: steps, tolerance.");
  EXPECT_EQ(suggest("colour", {"steps", "tolerance"}), "The choices are: steps, tolerance.");
}

TEST(Text, FormatsSizesForPeople) {
  EXPECT_EQ(format_count(10218313), "10,218,313");
  EXPECT_EQ(format_count(-100), "-100");
  EXPECT_EQ(format_bytes(Size{3} << 29), "1.5 GiB");
}

TEST(Timers, NestedRegionsOfOneNameCountOnce) {
  Timers timers;
  {
    const Timers::Region outer(timers, "solve");
    const Timers::Region inner(timers, "solve");
  }
  EXPECT_EQ(timers.totals().at("solve/solve").calls, 1);
  EXPECT_EQ(timers.seconds("solve"), timers.totals().at("solve").seconds);
  EXPECT_EQ(timers.seconds("sol"), 0);
}

TEST(Host, MemoryIsAlignedForSimd) {
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(allocate_host(100, "test").get()) % 64, 0);
}

}  // namespace kiln::internal
