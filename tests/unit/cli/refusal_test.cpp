// The words for a refusal, and Slurm's codes for why a job waits.
#include <gtest/gtest.h>

#include <set>

#include "cli/common/failure_text.h"
#include "words/slurm_words.h"

namespace allot::cli {
namespace {

using Lines = std::vector<std::string>;
using Holder = LimitName::Holder;
using Scope = LimitName::Scope;
using Measure = LimitName::Measure;

constexpr std::string_view kUnknown = "Unspecified error";
const std::string kPolicyLine =
    "Failed: Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";

// slurm_message() has a case for each, or it does not compile.
std::vector<Cause> every_cause() {
  std::vector<Cause> causes;
  for (std::uint8_t value = 0; slurm_message(Cause{value}) != kUnknown; ++value)
    causes.push_back(Cause{value});
  return causes;
}

Lines lines_for(const Refusal& refusal, const JobRequest& asked = {}) {
  return refusal_lines("Failed", refusal, &asked);
}

Rejection over(LimitName limit, std::uint64_t asked, std::uint64_t allowed, std::uint64_t used = 0) {
  return {Cause::policy_limit,
          used > 0 ? Outlook::not_now : Outlook::never,
          asked,
          allowed,
          "class",
          limit,
          used};
}

TEST(Causes, EachHasASentenceUnlessSlurmsSaysAll) {
  using enum Cause;
  const std::set plain{resources,     priority,      dependency,       dependency_failed,   begin_time,
                       held_by_user,  held_by_admin, array_throttle,   circular_dependency, unknown_job,
                       unknown_step,  access_denied, already_finished, not_pending,         not_running,
                       not_suspended, job_suspended, not_requeueable,  not_an_array,        reason_required,
                       step_must_wait};
  ASSERT_GE(every_cause().back(), bad_site_file);
  for (const Cause cause : every_cause()) {
    const std::string sentence = explain({cause, Outlook::never, 2, 1, "a\x1b[2Jb"});
    EXPECT_EQ(sentence.empty(), plain.contains(cause)) << slurm_message(cause);
    EXPECT_EQ(sentence.find('\x1b'), std::string::npos) << slurm_message(cause);
  }
}

TEST(RefusalLines, GiveSlurmsLinesThenTheLimitThenWhatFits) {
  const JobRequest asked{.resources = {.cpus_per_task = 17, .gpus = GpuRequest{.count = 1}}};
  const Refusal refusal{
      {{Cause::cpus_per_task, Outlook::never, 17, 16, "main"}, {Cause::gpus, Outlook::never, 1}},
      JobRequest{.resources = {.cpus_per_task = 16}}};
  EXPECT_EQ(refusal_lines("Failed", refusal, &asked),
            (Lines{"CPU count per node can not be satisfied",
                   "Failed: Requested node configuration is not available",
                   "asked for 17 CPUs per task, and the most in partition main is 16",
                   "asked for 1 GPU, and there is none", "waiting will not help",
                   "nearest request that fits: --cpus-per-task=16, without --gres=gpu:1"}));
}

TEST(RefusalLines, MeasureAStepAgainstItsJob) {
  const Refusal refusal{{{Cause::task_count, Outlook::never, 8, 4, "main"}}};
  EXPECT_EQ(refusal_lines("Failed", refusal), (Lines{"Failed: More processors requested than permitted",
                                                     "asked for 8 tasks, and the most in this job is 4"}));
}

TEST(RefusalLines, NameAQosThatWouldTakeTheJob) {
  const Refusal refusal{.rejections = {over({.measure = Measure::time}, 120, 60)},
                        .nearest = JobRequest{.time_limit = Minutes{60}},
                        .alternatives = {{.qos = "short"}, {.partition = "long", .account = "lab"}}};
  EXPECT_EQ(lines_for(refusal, {.time_limit = Minutes{120}}),
            (Lines{"QOSMaxWallDurationPerJobLimit", kPolicyLine,
                   "asked for 02:00:00 of time, and QOS class allows 01:00:00 for each job",
                   "waiting will not help",
                   "it would be accepted with --qos=short, or --partition=long --account=lab",
                   "nearest request that fits: --time=01:00:00"}));
}

TEST(RefusalLines, SayWhenWaitingHelps) {
  EXPECT_EQ(lines_for({{over({.scope = Scope::per_user, .measure = Measure::submitted_jobs}, 1, 5, 5)}}),
            (Lines{"QOSMaxSubmitJobPerUserLimit", kPolicyLine,
                   "QOS class allows 5 waiting or running jobs for each user, with 5 there already",
                   "waiting helps: submit it again when some of those jobs have ended"}));
}

TEST(RefusalLines, TellAnExpiredMemberThatThisIsTheCause) {
  for (const Cause cause : {Cause::left_group, Cause::membership_expired}) {
    const Lines lines = lines_for({{{cause, Outlook::never, 0, 1'800'000'000, "u0clstr"}}});
    EXPECT_EQ(lines.at(0), "Failed: Invalid account or account/partition combination specified");
    for (const auto* word : {"u0clstr", "expired", "renewed"})
      EXPECT_NE(lines.at(1).find(word), std::string::npos);
  }
}

TEST(RefusalLines, OfferNamesForAMisspeltOne) {
  EXPECT_EQ(lines_for({.rejections = {{.cause = Cause::unknown_qos, .subject = "shrot"}},
                       .choices = {"normal", "short"}}),
            (Lines{"Failed: Invalid qos specification", "there is no QOS \"shrot\"",
                   "choose from: normal, short"}));
}

TEST(ReasonCodes, NameTheLimitAsSlurmDoes) {
  const auto code = [](const LimitName& limit) { return reason_code(over(limit, 1, 1, 1)); };
  EXPECT_EQ(code({Holder::qos, Scope::per_user, Measure::running_jobs}), "QOSMaxJobsPerUserLimit");
  EXPECT_EQ(code({Holder::qos, Scope::total, Measure::resource, {Resource::Kind::gpu}}), "QOSGrpGRES");
  EXPECT_EQ(code({Holder::qos, Scope::per_job, Measure::resource, {Resource::Kind::node}}),
            "QOSMaxNodePerJobLimit");
  EXPECT_EQ(code({Holder::account, Scope::total, Measure::resource}), "AssocGrpCpuLimit");
  EXPECT_EQ(code({Holder::membership, Scope::per_user, Measure::running_jobs}), "AssocMaxJobsLimit");
}

}  // namespace
}  // namespace allot::cli
