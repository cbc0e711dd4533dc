#include "words/reason_codes.h"

#include <gtest/gtest.h>

#include <set>

#include "model/limits.h"
#include "words/slurm_words.h"

namespace allot {
namespace {

// Past the last value of every enumeration here, so that a new one is tried too.
constexpr unsigned kEveryByte = 256;
constexpr unsigned kFew = 16;

void add_codes_of_limits(std::set<std::string>& codes) {
  for (unsigned holder = 0; holder < kFew; ++holder) {
    for (unsigned scope = 0; scope < kFew; ++scope) {
      for (unsigned measure = 0; measure < kFew; ++measure) {
        for (unsigned kind = 0; kind < kFew; ++kind) {
          const LimitName limit{static_cast<LimitName::Holder>(holder),
                                static_cast<LimitName::Scope>(scope),
                                static_cast<LimitName::Measure>(measure),
                                {static_cast<Resource::Kind>(kind)}};
          codes.insert(reason_code(Rejection{.cause = Cause::policy_limit, .limit = limit}));
        }
      }
    }
  }
}

void add_codes_of_jobs(std::set<std::string>& codes) {
  for (unsigned state = 0; state < kEveryByte; ++state) {
    Job job;
    job.state = static_cast<JobState>(state);
    codes.insert(reason_code(job));
    job.run.emplace();
    job.outcome.emplace();
    job.outcome->failure = "no such folder";
    codes.insert(reason_code(job));
    job.run->lost_nodes = {"n1"};
    codes.insert(reason_code(job));
  }
  Job held;
  held.hold = Hold::user;
  held.failed_prologs = limits::kFailedPrologs;
  codes.insert(reason_code(held));
}

std::set<std::string> codes_that_jobs_get() {
  std::set<std::string> codes;
  for (unsigned cause = 0; cause < kEveryByte; ++cause)
    codes.insert(reason_code(Rejection{.cause = static_cast<Cause>(cause), .subject = "n1"}));
  add_codes_of_limits(codes);
  add_codes_of_jobs(codes);
  return codes;
}

TEST(ReasonCodes, TheCodesThatJobsGetAreThoseThatAreExplained) {
  std::set<std::string> shown;
  for (const std::string& code : codes_that_jobs_get()) shown.insert(code.substr(0, code.find("n1")));
  std::multiset<std::string> explained;
  for (const ReasonText& text : reason_texts()) {
    for (const std::string_view code : text.codes) explained.emplace(code);
    EXPECT_TRUE(text.meaning.ends_with('.')) << text.codes.front();
    EXPECT_TRUE(text.remedy.ends_with('.')) << text.codes.front();
  }
  EXPECT_EQ(std::multiset<std::string>(shown.begin(), shown.end()), explained);
}

}  // namespace
}  // namespace allot
