#include "base/os/capture.h"

#include <gtest/gtest.h>

#include <array>
#include <cerrno>

namespace allot {
namespace {

Invocation printing(int bytes) {
  return {{"/bin/sh", "-c", "head -c " + std::to_string(bytes) + " /dev/zero"}, own_environment()};
}

TEST(Capture, ProgramsShareTheLimitOnOutputAndTheLoudestPays) {
  const std::array together{printing(300), printing(701)};
  EXPECT_TRUE(capture(together, {Seconds{60}, 1001}).at(1));

  const auto results = capture(together, {Seconds{60}, 1000});
  EXPECT_EQ(results.at(0).value().out.size(), 300);
  ASSERT_FALSE(results.at(1));
  EXPECT_EQ(results.at(1).error().system_code, EFBIG);
}

}  // namespace
}  // namespace allot
