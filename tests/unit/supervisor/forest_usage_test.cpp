#include "supervisor/logins/forest_usage.h"

#include <gtest/gtest.h>

namespace allot::supervisor {
namespace {

ForestUsage::Reading child_of(pid_t parent, int cpu_ms) { return {parent, {.user_cpu = Millis{cpu_ms}}}; }

TEST(ForestUsage, CountsAChildOnceWhenItsParentHasWaitedForIt) {
  ForestUsage usage;
  usage.see({{10, child_of(1, 5)}, {11, child_of(10, 5)}, {12, child_of(11, 100)}});
  usage.see({{10, child_of(1, 5)}});  // read just before it waited
  EXPECT_EQ(usage.total().user_cpu, Millis{110});
  usage.see({{10, child_of(1, 130)}});
  EXPECT_EQ(usage.total().user_cpu, Millis{130});
}

TEST(ForestUsage, KeepsWhatEndedSessionsAndOrphansUsed) {
  ForestUsage usage;
  usage.see({{10, child_of(1, 5)}, {11, child_of(10, 20)}, {12, child_of(11, 100)}});
  usage.see({{12, child_of(1, 200)}});
  EXPECT_EQ(usage.total().user_cpu, Millis{225});
  usage.see({{20, child_of(1, 7)}});
  EXPECT_EQ(usage.total().user_cpu, Millis{232});
}

TEST(ForestUsage, SurvivesARingOfParents) {
  ForestUsage usage;
  usage.see({{10, child_of(11, 1)}, {11, child_of(10, 2)}});
  usage.see({});
  EXPECT_EQ(usage.total().user_cpu, Millis{3});
}

}  // namespace
}  // namespace allot::supervisor
