#include "agent/ledger.h"

#include <gtest/gtest.h>

#include <random>

#include "base/overloaded.h"

namespace allot::agent {
namespace {

constexpr UserId kOwner{1000};
constexpr UserId kAgentUser{500};
constexpr RunId kRun{JobId{7}};
const RunKey key{"n1", kRun};

using Words = std::vector<std::string>;

Order launch() {
  auto submission = std::make_shared<Submission>();
  submission->owner.user = kOwner;
  return {"n1", kRun, order::Launch{.job = {.id = kRun.job, .submission = submission}}};
}

Order forget() { return {"n1", kRun, order::Forget{}}; }
report::RunEnded ended(int code = 0) { return {.run = kRun, .exit = {code}}; }
report::StepEnded step_ended(StepId step) { return {kRun, step}; }

Words words(const Actions& actions) {
  const Overloaded of_report{
      [](const report::Hello& hello) { return "hello " + std::to_string(hello.runs.size()); },
      [](const report::StepEnded& /*step*/) { return std::string("step ended"); },
      [](const report::RunEnded& run) {
        if (run.ending == Ending::rebooted) return std::string("rebooted");
        return run.ending == Ending::lost ? "lost" : "exit " + std::to_string(run.exit.code);
      },
      [](const auto& /*other*/) { return std::string("other"); }};
  const Words names{"spawn", "instruct", "sweep", "save", "erase", "repeat"};
  Words all;
  for (const Action& action : actions) {
    const auto* report = std::get_if<Report>(&action);
    all.push_back(report != nullptr ? std::visit(of_report, report->body) : names[action.index()]);
  }
  return all;
}

Words recovering(Ledger& ledger, bool supervised, std::vector<host::Record> journal) {
  return words(ledger.recover({{key, supervised, std::move(journal)}}, {"n1", "n2"}, {"boot"}));
}

TEST(Ledger, KeepsARunUntilItIsToldToForget) {
  Ledger ledger;
  EXPECT_EQ(words(ledger.ordered(launch())), Words{"spawn"});
  EXPECT_EQ(words(ledger.ordered(launch())), Words{"instruct"});
  EXPECT_EQ(words(ledger.ordered(forget())), Words{});
  EXPECT_TRUE(ledger.busy());
  EXPECT_EQ(words(ledger.heard(key, ended(3))), Words{"exit 3"});
  EXPECT_FALSE(ledger.busy());
  EXPECT_EQ(words(ledger.ordered(launch())), Words{});
  EXPECT_EQ(words(ledger.supervisor_gone(key, {})), Words{});
  EXPECT_EQ(words(ledger.ordered(forget())), Words{"erase"});
  EXPECT_EQ(words(ledger.ordered({"n1", kRun, order::Control{}})), Words{});
}

TEST(Ledger, ReportsEachEndOnce) {
  Ledger ledger;
  std::ignore = ledger.ordered(launch());
  EXPECT_EQ(words(ledger.heard(key, step_ended(StepId{0}))), Words{"step ended"});
  const std::vector<host::Record> journal{step_ended(StepId{0}), step_ended(StepId::batch), ended()};
  EXPECT_EQ(words(ledger.supervisor_gone(key, journal)), (Words{"step ended", "exit 0"}));
  EXPECT_EQ(words(ledger.heard(key, ended())), Words{});
}

TEST(Ledger, TellsARebootFromAVanishedSupervisor) {
  for (const std::string boot : {"boot", "an earlier boot"}) {
    Ledger ledger;
    std::ignore = recovering(ledger, false, {host::Launched{.boot_id = boot}, host::Started{}});
    EXPECT_EQ(words(ledger.swept(key, Instant{})), (Words{"save", boot == "boot" ? "lost" : "rebooted"}));
  }
}

TEST(Ledger, CallsARunLostOnlyOnceItsProcessesAreGone) {
  Ledger ledger;
  std::ignore = ledger.ordered(launch());
  EXPECT_EQ(words(ledger.supervisor_gone(key, {host::Started{}})), Words{"sweep"});
  EXPECT_EQ(words(ledger.ordered({"n1", kRun, order::Control{}})), Words{});
  EXPECT_EQ(words(ledger.swept(key, {})), (Words{"save", "lost"}));
}

TEST(Ledger, SaysHelloBeforeItRepeatsSavedEndings) {
  Ledger ledger;
  EXPECT_EQ(
      recovering(ledger, false, {host::Launched{}, host::Started{}, step_ended(StepId::batch), ended(5)}),
      (Words{"hello 1", "hello 0", "step ended", "exit 5"}));
}

TEST(Ledger, DropsALaunchThatNeverBegan) {
  Ledger ledger;
  EXPECT_EQ(recovering(ledger, false, {host::Launched{}}), (Words{"erase", "hello 0", "hello 0"}));
  EXPECT_EQ(words(ledger.ordered(launch())), Words{"spawn"});
}

TEST(Ledger, LetsOnlyTheOwnerAndAdministratorsAttach) {
  Ledger ledger;
  EXPECT_EQ(recovering(ledger, true, {host::Launched{kOwner}}), (Words{"hello 1", "hello 0"}));
  for (const UserId user : {kOwner, kAgentUser, UserId::root}) {
    EXPECT_EQ(ledger.why_no_attach(key, user, kAgentUser), std::nullopt);
  }
  EXPECT_EQ(ledger.why_no_attach(key, UserId{1001}, kAgentUser), "Access/permission denied");
  EXPECT_EQ(ledger.why_no_attach({"n2", kRun}, kOwner, kAgentUser), "job 7 is not running on n2");
}

// A controller, a spool and a supervisor, around an agent that may die before any action or within one.
class CrashingHost {
 public:
  explicit CrashingHost(unsigned seed) : random_(seed) {}

  void run_to_the_end() {
    while (!exit_ || in_spool_) {
      if (crashed_) restart();
      if (supervisor_alive_ && one_in(3)) advance_supervisor();
      if (crashed_ || orders_.empty()) continue;
      const Order order = orders_.front();
      orders_.erase(orders_.begin());
      carry_out(ledger_.ordered(order));
    }
  }

  [[nodiscard]] int executions() const { return executions_; }
  [[nodiscard]] std::optional<int> exit() const { return exit_; }

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  bool survives() { return !(crashed_ = crashed_ || one_in(4)); }

  void restart() {
    crashed_ = false;
    orders_.clear();
    ledger_ = {};
    std::vector<Found> spool;
    if (in_spool_) spool.push_back({key, supervisor_alive_, journal_});
    carry_out(ledger_.recover(spool, {"n1"}, {"boot"}));
  }

  void advance_supervisor() {
    if (journal_.size() == 1) {
      journal_.emplace_back(host::Started{});
      ++executions_;
      return;
    }
    journal_.emplace_back(ended(9));
    supervisor_alive_ = false;
    if (survives()) carry_out(ledger_.supervisor_gone(key, journal_));
  }

  void spawn() {
    ASSERT_FALSE(in_spool_);
    in_spool_ = true;
    if (survives()) journal_ = {host::Launched{}};
    supervisor_alive_ = survives();
  }

  void erase() {
    journal_.clear();
    in_spool_ = !survives();
  }

  void hear(const Report& report) {
    const auto* hello = std::get_if<report::Hello>(&report.body);
    if (hello != nullptr && hello->runs.empty() && !exit_) orders_.push_back(launch());
    if (const auto* run = std::get_if<report::RunEnded>(&report.body)) {
      exit_ = run->exit.code;
      orders_.push_back(forget());
    }
  }

  void carry_out(const Actions& actions) {
    for (const Action& action : actions) {
      if (!survives()) return;
      std::visit(Overloaded{[&](const action::Spawn& /*spawn*/) { spawn(); },
                            [&](const action::Erase& /*erase*/) { erase(); },
                            [&](const Report& report) { hear(report); },
                            [](const auto& /*other*/) { FAIL() << "no supervisor vanished"; }},
                 action);
    }
  }

  std::minstd_rand random_;
  Ledger ledger_;
  bool crashed_ = true;
  std::vector<Order> orders_;
  bool in_spool_ = false;
  std::vector<host::Record> journal_;
  bool supervisor_alive_ = false;
  int executions_ = 0;
  std::optional<int> exit_;
};

TEST(Ledger, RunsAJobExactlyOnceWheneverTheAgentDies) {
  for (unsigned seed = 1; seed <= 2000; ++seed) {
    CrashingHost host{seed};
    host.run_to_the_end();
    ASSERT_EQ(host.executions(), 1) << "seed " << seed;
    ASSERT_EQ(host.exit(), 9) << "seed " << seed;
  }
}

}  // namespace
}  // namespace allot::agent
