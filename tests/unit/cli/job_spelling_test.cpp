// Job ids, arrays and dependencies as users write them.
#include "words/job_spelling.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace allot::cli {
namespace {

std::string tasks_of(std::string_view text) {
  const auto array = parse_array_spec(text);
  return array ? array->tasks.to_string() + '%' + std::to_string(array->throttle) : array.error().message;
}

std::string reread(std::string_view text) {
  const auto dependency = parse_dependency(text);
  return dependency ? format_dependency(*dependency, DependencyStyle::as_typed) : dependency.error().message;
}

TEST(ArraySpec, TakesSlurmsForms) {
  EXPECT_EQ(tasks_of("1-10%2"), "1-10%2");
  EXPECT_EQ(tasks_of("0-15:4"), "0-12:4%0");
  EXPECT_EQ(tasks_of("[7,1,5-6,6]"), "1,5-7%0");
  EXPECT_EQ(parse_array_spec("0-999999")->tasks.runs().size(), 1U);
}

TEST(ArraySpec, SaysWhatIsWrong) {
  EXPECT_EQ(tasks_of("3-1"), "the range 3-1 runs backwards; write 1-3");
  EXPECT_EQ(tasks_of("1-99999999999"), "the highest array index is 4000000, and 99999999999 is above it");
  EXPECT_EQ(tasks_of("0-4000000,0-4000000,0-4000000,0-4000000"), "the ranges repeat too many indexes");
  for (const auto* text : {"", ",", "1-", "-1", "1:2", "1-5:0", "1%x", "a"})
    EXPECT_FALSE(parse_array_spec(text)) << text;
}

TEST(ArraySpec, ReadsWhatASetPrints) {
  EXPECT_TRUE(rc::check([] {
    const auto values =
        *rc::gen::nonEmpty(rc::gen::container<std::vector<std::uint32_t>>(rc::gen::inRange(0U, 80U)));
    const IndexSet set = IndexSet::of(values);
    RC_ASSERT(parse_array_spec(set.to_string())->tasks.values() == set.values());
  }));
}

TEST(JobSelector, NamesAJobOrSomeTasks) {
  EXPECT_FALSE(parse_job_selector("12_*")->tasks);
  EXPECT_EQ(parse_job_selector("12_[1-3,7%2]")->tasks->to_string(), "1-3,7");
  for (const auto* text : {"", "0", "x", "12_", "_3", "12_[", "99999999999"})
    EXPECT_FALSE(parse_job_selector(text)) << text;
}

TEST(DependencyText, TakesSlurmsForms) {
  EXPECT_EQ(reread("12"), "afterany:12");
  EXPECT_EQ(reread("AfterOK:1:2_7:1,after:3+10,singleton"), "afterok:1,afterok:2_7,after:3+10,singleton");
  EXPECT_EQ(reread("afternotok:1_[2,4]?aftercorr:5"), "afternotok:1_2?afternotok:1_4?aftercorr:5");
  EXPECT_EQ(reread("0"), "");
}

TEST(DependencyText, SaysWhatIsWrong) {
  EXPECT_EQ(reread("afterok:"), "a job id is missing after \"afterok:\"; is a variable empty?");
  EXPECT_EQ(reread("after_ok:1"), "\"after_ok\" is not a kind of dependency; write afterok");
  EXPECT_EQ(reread("afterok:1_[0-999999]"), "a job may have at most 10000 dependencies");
}

TEST(DependencyText, WhateverIsAcceptedIsPrintedSoThatItReadsTheSame) {
  EXPECT_TRUE(rc::check([] {
    std::string text;
    for (int terms = *rc::gen::inRange(1, 5); terms > 0; --terms) {
      text += *rc::gen::element<std::string>("afterok:1", "after:2+5", "singleton", "7", "aftercorr:3_4:5");
      text += *rc::gen::element<std::string>(",", ",", "?", ":", "", "_[", "+");
    }
    text.pop_back();
    const auto dependency = parse_dependency(text);
    if (!dependency) return RC_ASSERT(!dependency.error().message.empty());
    RC_ASSERT(reread(format_dependency(*dependency)) == reread(text));
  }));
}

}  // namespace
}  // namespace allot::cli
