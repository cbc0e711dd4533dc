#include <gtest/gtest.h>

#include "cli/sacct/fields.h"

namespace allot::cli::sacct {
namespace {

Instant at(int seconds) { return Instant{Seconds{1'800'000'000 + seconds}}; }

// Submitted at 0 and free to start at 10; it ran from 20 to 80.
HistoryRow finished(JobState state, ExitStatus exit = {}) {
  const Placement placement{{.node = "n1", .tasks = 1, .cpus = IndexSet::range(0, 1), .memory_mib = 1024}};
  return {.job = {.id = JobId{7},
                  .submission = std::make_shared<Submission>(Submission{.id = JobId{7}, .time = at(0)}),
                  .state = state,
                  .eligible = at(10),
                  .run = Run{.start = at(20), .placement = placement},
                  .outcome = Outcome{.time = at(80), .exit = exit}},
          .steps = {{.id = StepId::batch,
                     .state = state,
                     .start = at(20),
                     .end = at(80),
                     .placement = placement,
                     .exit = exit,
                     .usage = {.user_cpu = Millis{1500}}}}};
}

std::string listed(const HistoryRow& history, std::string_view format, std::optional<Window> cut = {}) {
  const accounting::TableStyle style{.layout = accounting::TableStyle::Layout::delimited};
  const Listing listing{.now = at(100), .truncate_to = cut};
  const Fields fields = *fields_named(accounting::unquoted_list(format));
  std::string text = row_text(style, fields, job_row(history, listing));
  for (const Step& step : history.steps)
    text += row_text(style, fields, step_row(history.job, step, listing));
  return text;
}

TEST(SacctRows, AStoppedJobHasNoStatusOfItsOwn) {
  EXPECT_EQ(listed(finished(JobState::timeout, {.signal = 15}), "State,ExitCode"),
            "TIMEOUT|0:0\nCANCELLED|0:15\n");
  EXPECT_EQ(listed(finished(JobState::out_of_memory, {.signal = 9}), "State,ExitCode"),
            "OUT_OF_MEMORY|0:125\nOUT_OF_MEMORY|0:125\n");
}

TEST(SacctRows, TimesFollowFromTheRun) {
  EXPECT_EQ(listed(finished(JobState::completed), "Elapsed,CPUTimeRAW,Reserved,TotalCPU"),
            "00:01:00|120|00:00:10|00:01.500\n00:01:00|120||00:01.500\n");
}

TEST(SacctRows, ASuspensionIsNotElapsedTime) {
  HistoryRow history = finished(JobState::completed);
  history.job.run->suspended_for = Seconds{15};
  EXPECT_EQ(listed(history, "ElapsedRaw,Suspended"), "45|00:00:15\n45|00:00:15\n");
}

TEST(SacctRows, TruncationKeepsThePartInsideTheWindow) {
  const HistoryRow history = finished(JobState::completed);
  EXPECT_EQ(listed(history, "ElapsedRaw", Window{at(30), at(50)}), "20\n20\n");
  EXPECT_EQ(listed(history, "ElapsedRaw", Window{at(0), at(90)}), "60\n60\n");
  EXPECT_EQ(listed(history, "ElapsedRaw", Window{at(12), at(15)}), "0\n0\n");
}

bool found(std::vector<SlurmState> states, Window window) {
  return Selection{.window = window, .states = std::move(states)}.passes(finished(JobState::failed).job);
}

TEST(SacctSelection, AJobIsListedFromWhenItMayStartUntilItEnds) {
  EXPECT_FALSE(found({}, {at(0), at(10)}));
  EXPECT_TRUE(found({}, {at(0), at(11)}));
  EXPECT_TRUE(found({}, {at(80), at(90)}));
  EXPECT_FALSE(found({}, {at(81), at(90)}));
}

TEST(SacctSelection, AStateCountsWhileTheJobWasInIt) {
  EXPECT_TRUE(found({SlurmState::pending}, {at(15), at(16)}));
  EXPECT_FALSE(found({SlurmState::pending}, {at(21), at(90)}));
  EXPECT_TRUE(found({SlurmState::running}, {at(50), at(51)}));
  EXPECT_FALSE(found({SlurmState::failed}, {at(50), at(51)}));
  EXPECT_TRUE(found({SlurmState::completed, SlurmState::failed}, {at(50), at(81)}));
  EXPECT_FALSE(found({SlurmState::preempted}, {}));
}

TEST(SacctSelection, TheDefaultWindowDependsOnJobsAndStates) {
  const Instant now = at(100) + Millis{250};
  const Window plain = *complete_window({}, false, false, now);
  EXPECT_LT(now - *plain.since, std::chrono::hours{25});
  EXPECT_TRUE(plain.overlaps(now, now));
  EXPECT_FALSE(complete_window({}, true, false, now)->since);
  EXPECT_EQ(complete_window({}, false, true, now)->since, now);
  EXPECT_EQ(complete_window({.since = at(5)}, true, true, now)->until, at(6));
  EXPECT_FALSE(complete_window({.since = at(200)}, false, false, now));
}

}  // namespace
}  // namespace allot::cli::sacct
