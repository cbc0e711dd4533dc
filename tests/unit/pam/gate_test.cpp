#include "pam/gate.h"

#include <gtest/gtest.h>

namespace allot::pam {
namespace {

using host::Standing;

NodeRules rules_of_n1() {
  return {.rules = {.ssh = SshRule{.exempt_users = {"erin"}, .exempt_groups = {"ops"}}},
          .node = {.name = "n1"},
          .administrators = {UserId{2000}}};
}

Person person(std::uint32_t id, const std::string& name = "ann", const std::string& group = "users") {
  return {UserId{id}, name, [group](const std::string& asked) { return asked == group; }};
}

Candidate run(std::uint32_t job, std::optional<Standing> standing, int start_s = 0) {
  Candidate candidate{.key = {"n1", {JobId{job}, 0}}};
  if (standing) candidate.answer = host::LoginAnswer{*standing, Instant{Seconds{start_s}}};
  return candidate;
}

JobId best_job(const std::vector<Candidate>& runs) { return best_of(runs)->key.run.job; }

TEST(Gate, AsksAJobOfOrdinaryUsersAlone) {
  NodeRules rules = rules_of_n1();
  EXPECT_TRUE(needs_job(rules, person(1000)));
  for (const Person& free :
       {person(0), person(999), person(2000), person(1000, "erin"), person(1000, "ann", "ops")})
    EXPECT_FALSE(needs_job(rules, free)) << number(free.id);
  rules.rules.ssh.reset();
  EXPECT_FALSE(needs_job(rules, person(1000)));
}

TEST(Gate, FindsABlockOnAnyoneButAnAdministrator) {
  NodeRules rules = rules_of_n1();
  rules.guard.blocks = {{UserId{1000}, "blocked"}, {UserId{2000}, "blocked before they were made one"}};
  ASSERT_NE(block_on(rules, UserId{1000}), nullptr);
  EXPECT_EQ(block_on(rules, UserId{1000})->notice, "blocked");
  EXPECT_EQ(block_on(rules, UserId{1001}), nullptr);
  EXPECT_EQ(block_on(rules, UserId{2000}), nullptr);
}

TEST(Gate, ChoosesTheRunningJobThatStartedLast) {
  EXPECT_EQ(best_of({}), nullptr);
  EXPECT_EQ(best_job({run(1, Standing::running, 20), run(2, Standing::running, 10)}), JobId{1});
  EXPECT_EQ(best_job({run(2, Standing::running, 10), run(1, Standing::running, 10)}), JobId{2});
  EXPECT_EQ(best_job({run(1, Standing::running), run(2, Standing::suspended, 9), run(3, {})}), JobId{1});
  EXPECT_EQ(best_job({run(1, {}), run(2, Standing::ending, 9)}), JobId{1});
}

TEST(Gate, WaitsRatherForAJobThatIsStartingThanForOneThatIsSuspended) {
  const std::vector runs{run(1, Standing::starting), run(2, Standing::suspended, 9)};
  EXPECT_EQ(word_refusal(rules_of_n1(), best_of(runs)),
            "Your job 1 is still being set up on n1. Try again in a moment.");
}

}  // namespace
}  // namespace allot::pam
