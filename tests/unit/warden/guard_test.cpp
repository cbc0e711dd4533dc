// The login guard's judging, counting and words, on a virtual clock.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "warden/guard/casebook.h"
#include "warden/guard/herald.h"
#include "warden/guard/notices.h"

namespace allot::warden::guard {
namespace {

using namespace std::chrono_literals;

constexpr UserId kAlice{1000};
constexpr UserId kBob{1001};
constexpr Load kBusy{100, 10};
constexpr Load kIdle{1, 10};

class GuardJudge : public testing::Test {
 protected:
  // A letter for each change: (w)arned, (t)hrottled, (e)nded.
  std::string pass(Seconds time, Load load, Seconds step = 10s) {
    std::string changes;
    for (; time > 0s; time -= step) {
      now += step;
      for (const Offence& spell :
           judge.weigh(rule, {now, step, {{kAlice, load}}, [](UserId) { return "work"; }})) {
        const char stage = spell.throttled ? 't' : 'w';
        changes += spell.end ? 'e' : stage;
      }
    }
    return changes;
  }

  LoginGuard rule;
  Judge judge;
  Instant now{1000h};
};

TEST_F(GuardJudge, WarnsThenThrottlesThenLetsGo) {
  EXPECT_EQ(pass(290s, kBusy), "");
  EXPECT_EQ(pass(10s, kBusy), "w");
  EXPECT_EQ(judge.spell_of(kAlice)->time, now);
  EXPECT_EQ(judge.spell_of(kAlice)->command, "work");
  EXPECT_EQ(pass(290s, kBusy), "");
  EXPECT_EQ(pass(10s, kBusy), "t");
  EXPECT_EQ(pass(110s, kIdle), "");
  EXPECT_EQ(pass(10s, kIdle), "e");
  EXPECT_EQ(pass(290s, kBusy), "");
}

TEST_F(GuardJudge, LeavesBurstsAloneHoweverWide) {
  for (int round = 0; round < 20; ++round) EXPECT_EQ(pass(4min, {6400, 500'000}) + pass(4min, kIdle), "");
  EXPECT_EQ(pass(1h, {rule.cpu_percent, rule.memory_mib}), "");
}

TEST_F(GuardJudge, IsNotPutOffByPauses) {
  std::string changes;
  for (int round = 0; round < 20; ++round) changes += pass(50s, kBusy) + pass(10s, kIdle);
  EXPECT_EQ(changes, "wt");
}

TEST_F(GuardJudge, DoesNotThrottleWhoHeedsTheWarning) {
  EXPECT_EQ(pass(9min, kBusy), "w");
  EXPECT_EQ(pass(1h, kIdle), "e");
}

TEST_F(GuardJudge, DoesNotTakeItsOwnThrottleForCalm) {
  EXPECT_EQ(pass(10min, kBusy), "wt");
  EXPECT_EQ(pass(1h, {rule.throttle_percent / 2, 10}), "");
  EXPECT_EQ(pass(2min, {5, 10}), "e");
}

TEST_F(GuardJudge, KnowsThatNothingIsHeldBackWhileItOnlyReports) {
  rule.report_only = true;
  EXPECT_EQ(pass(10min, kBusy), "wt");
  EXPECT_TRUE(judge.spell_of(kAlice)->report_only);
  EXPECT_EQ(pass(2min, {rule.throttle_percent, 10}), "e");
}

TEST_F(GuardJudge, CountsMemoryAlone) { EXPECT_EQ(pass(1h, {0, rule.memory_mib + 1}), "wt"); }

TEST_F(GuardJudge, CountsLittleOfAGap) { EXPECT_EQ(pass(1h, kBusy, 1h), ""); }

TEST_F(GuardJudge, GoesOnAfterARestartAndEndsForAUserWhoHasLeft) {
  EXPECT_EQ(pass(10min, kBusy), "wt");
  judge = Judge{judge.open()};
  EXPECT_EQ(pass(1h, {50, 10}), "");
  rule.release_after = 10s;
  EXPECT_EQ(judge.weigh(rule, {now, 10s}).at(0).end, now);
  EXPECT_TRUE(judge.open().empty());
}

TEST_F(GuardJudge, StartsAfreshAfterADismissal) {
  EXPECT_EQ(pass(10min, kBusy), "wt");
  EXPECT_TRUE(judge.dismiss(now, [](const Offence& spell) { return spell.user == kBob; }).empty());
  EXPECT_EQ(judge.dismiss(now, [](const Offence& spell) { return spell.user == kAlice; }).at(0).end, now);
  EXPECT_EQ(pass(5min, kBusy), "w");
}

Sighting process(pid_t pid, pid_t parent, Millis own, Millis children = 0ms, std::uint64_t started = 1) {
  return {.pid = pid, .started = started, .parent = parent, .own_cpu = own, .children_cpu = children};
}

TEST(GuardSightings, CountChildrenThatWereNeverSeen) {
  EXPECT_EQ(cpu_spent({process(5, 1, 10ms, 1s)}, {process(5, 1, 30ms, 9s), process(9, 5, 70ms)}),
            (std::vector<Millis>{8020ms, 70ms}));
}

TEST(GuardSightings, CountNothingTwiceWhenAFamilyEnds) {
  const Sightings before{process(5, 1, 0s), process(6, 5, 1s, 2s), process(7, 6, 600s)};
  EXPECT_EQ(cpu_spent(before, {process(5, 1, 0s, 607s)}), std::vector<Millis>{4s});
  EXPECT_EQ(cpu_spent(before, {process(5, 1, 1s)}), std::vector<Millis>{1s});  // nobody waited for them
}

TEST(GuardSightings, TellAReusedIdAndSurviveACircle) {
  EXPECT_EQ(cpu_spent({process(5, 6, 90s), process(6, 5, 0s)}, {process(5, 1, 2s, 0s, 2)}),
            std::vector<Millis>{2s});
}

TEST(GuardSightings, AreNotFooledByAName) {
  const auto seen =
      parse_sighting("42 (a) R 1 (b\n) S 7 8 9 34817 0 0 0 0 0 0 100 200 300 400 20 0 1 0 555 0 2 0");
  ASSERT_TRUE(seen);
  EXPECT_EQ(std::tuple(seen->pid, seen->parent, seen->group, seen->session), std::tuple(42, 7, 8, 9));
  EXPECT_EQ(std::tuple(seen->own_cpu, seen->children_cpu, seen->started), std::tuple(3s, 7s, 555U));
  EXPECT_FALSE(parse_sighting("42 (a) S 7 8"));
  EXPECT_FALSE(parse_sighting(""));
}

TEST(GuardNotices, AskForWhatWasSeen) {
  const auto line = [](std::uint32_t percent, std::uint64_t mib, std::vector<std::string> words) {
    return srun_line({.cpu_percent = percent, .memory_mib = mib, .command = command_text(std::move(words))});
  };
  EXPECT_EQ(line(104, 3, {"./a.out", "in put", ""}), "srun --cpus-per-task=1 --mem=256M ./a.out 'in put' ''");
  EXPECT_EQ(line(770, 10'000, {"make", "-j8"}), "srun --cpus-per-task=8 --mem=13G make -j8");
  EXPECT_EQ(line(0, 700, {"-bash"}), "srun --cpus-per-task=1 --mem=1G --pty bash");
  EXPECT_EQ(line(130, 0, {}), "srun --cpus-per-task=2 --mem=256M --pty bash");
}

TEST(GuardNotices, ShowACommandAsTextOfBoundedLength) {
  EXPECT_EQ(command_text({"x", "$(id)\n\x1b[2J"}), "x '$(id)?\?[2J'");
  EXPECT_EQ(command_text({"x", "y", std::string(1000, 'z')}), "x y ...");
  EXPECT_LE(command_text(std::vector<std::string>(1000, "'")).size(), Offence::kCommandBytes);
}

TEST(GuardCasebook, KeepsTheLatestOfEachSpellUntilItIsHeard) {
  Casebook book;
  book.queue({.user = kAlice});
  book.queue({.user = kBob});
  book.queue({.user = kAlice, .throttled = true});
  ASSERT_EQ(book.unheard.size(), 2);
  EXPECT_TRUE(book.acknowledge(book.unheard.front().serial));
  EXPECT_TRUE(book.unheard.at(0).throttled);
  book.acknowledge(900);
  for (std::uint32_t user = 0; user < 1000; ++user) book.queue({.user = UserId{user}});
  EXPECT_EQ(book.unheard.size(), 256);
  EXPECT_EQ(book.unheard.back().serial, 1900);
}

TEST(GuardHerald, WritesOnlyForTheOwnerAndNeverWaits) {
  const Fd master{::posix_openpt(O_RDWR | O_NOCTTY)};
  if (!master) GTEST_SKIP() << "needs a pseudo-terminal";
  ASSERT_EQ(::unlockpt(master.get()), 0);
  const Fd slave{::open(::ptsname(master.get()), O_RDWR | O_NOCTTY)};
  struct stat facts{};
  ASSERT_EQ(::fstat(slave.get(), &facts), 0);
  const UserId owner{facts.st_uid};
  EXPECT_FALSE(write_to_terminal(facts.st_rdev, UserId{facts.st_uid + 1}, "hello\n"));
  ASSERT_EQ(::tcflow(slave.get(), TCOOFF), 0);
  EXPECT_FALSE(write_to_terminal(facts.st_rdev, owner, "hello\n"));
  ASSERT_EQ(::tcflow(slave.get(), TCOON), 0);
  int written = 0;
  while (write_to_terminal(facts.st_rdev, owner, std::string(1000, 'x'))) ++written;
  EXPECT_GT(written, 0);
}

}  // namespace
}  // namespace allot::warden::guard
