// Enumerations are stored by number. Putting a new value anywhere but at the end moves the one checked here,
// which is the last that the first release had.
#include <gtest/gtest.h>

#include "model/journal.h"
#include "model/orders.h"

namespace allot {
namespace {

TEST(Numbering, ReleasedValuesKeepTheirNumbers) {
  EXPECT_EQ(number(JobState::requeued), 10);
  EXPECT_EQ(number(Hold::admin), 2);
  EXPECT_EQ(number(JobKind::detached), 2);
  EXPECT_EQ(number(Cause::unavailable), 42);
  EXPECT_EQ(number(Outlook::not_now), 1);
  EXPECT_EQ(number(Condition::Kind::singleton), 5);
  EXPECT_EQ(number(MemoryRequest::Per::gpu), 2);
  EXPECT_EQ(number(GpuRequest::Per::socket), 3);
  EXPECT_EQ(number(Availability::down), 2);
  EXPECT_EQ(number(Event::Kind::requeued), 9);
  EXPECT_EQ(number(Ending::rebooted), 7);
  EXPECT_EQ(number(StopReason::lead_ended), 4);
  EXPECT_EQ(number(SignalScope::one_step), 3);
}

}  // namespace
}  // namespace allot
