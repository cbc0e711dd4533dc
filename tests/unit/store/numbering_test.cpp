// Enumerations are stored by number. Putting a new value anywhere but at the end moves the one checked here,
// which is the last that a release had.
#include <gtest/gtest.h>

#include "model/journal.h"
#include "model/orders.h"

namespace allot {
namespace {

TEST(Numbering, ReleasedValuesKeepTheirNumbers) {
  EXPECT_EQ(number(JobState::preempted), 11);
  EXPECT_EQ(number(Hold::admin), 2);
  EXPECT_EQ(number(JobKind::detached), 2);
  EXPECT_EQ(number(Cause::node_outside_reservation), 77);
  EXPECT_EQ(number(Outlook::not_now), 1);
  EXPECT_EQ(number(Condition::Kind::singleton), 5);
  EXPECT_EQ(number(MemoryRequest::Per::gpu), 2);
  EXPECT_EQ(number(GpuRequest::Per::socket), 3);
  EXPECT_EQ(number(Availability::down), 2);
  EXPECT_EQ(number(NodeMark::Kind::power_down), 9);
  EXPECT_EQ(number(Power::coming_on), 3);
  EXPECT_EQ(number(ErrandKind::power_on), 2);
  EXPECT_EQ(number(NodeAction::power_up), 7);
  EXPECT_EQ(number(Event::Kind::requeued), 9);
  EXPECT_EQ(number(Ending::rebooted), 7);
  EXPECT_EQ(number(StopReason::preempted), 5);
  EXPECT_EQ(number(SignalScope::one_step), 3);
  EXPECT_EQ(number(Resource::Kind::licence), 5);
  EXPECT_EQ(number(NodeRole::transfer), 3);
  EXPECT_EQ(number(PartitionState::inactive), 3);
  EXPECT_EQ(number(PreemptMode::requeue), 2);
  EXPECT_EQ(number(ObjectName::Kind::reservation), 5);
  EXPECT_EQ(Amendment{PartitionStateChange{}}.index(), 7U);
}

}  // namespace
}  // namespace allot
