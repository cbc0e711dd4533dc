#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "base/text/hostlist.h"
#include "base/text/signals.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"

namespace allot {
namespace {

using Names = std::vector<std::string>;

template <class T>
bool fails_with(const Result<T>& result, std::string_view part) {
  return !result && result.error().message.find(part) != std::string::npos;
}

rc::Gen<std::string> text_of(const std::string& alphabet) {
  return rc::gen::scale(0.15, rc::gen::container<std::string>(rc::gen::elementOf(alphabet)));
}

TEST(Hostlist, ExpandsSlurmsSpellings) {
  EXPECT_EQ(*expand_hostlist("n[01-03,07],m1"), (Names{"n01", "n02", "n03", "n07", "m1"}));
  EXPECT_EQ(*expand_hostlist("n[9-10]"), (Names{"n9", "n10"}));
  EXPECT_EQ(*expand_hostlist("r[1-2]n[1-2]x"), (Names{"r1n1x", "r1n2x", "r2n1x", "r2n2x"}));
  EXPECT_EQ(*expand_hostlist("b a\r\nb,,"), (Names{"b", "a", "b"}));
  EXPECT_EQ(*expand_hostlist(""), Names{});
}

TEST(Hostlist, SaysWhatIsWrong) {
  EXPECT_TRUE(fails_with(expand_hostlist("n[1-2"), "brackets"));
  EXPECT_TRUE(fails_with(expand_hostlist("n1]"), "brackets"));
  EXPECT_TRUE(fails_with(expand_hostlist("n[3-1]"), "rising range"));
  EXPECT_TRUE(fails_with(expand_hostlist("n[]"), "not a number"));
  EXPECT_TRUE(fails_with(expand_hostlist("n[1-999999999999]"), "more than"));
  EXPECT_TRUE(fails_with(expand_hostlist("a[1-9999]b[1-9999]c[1-9999]d[1-9999]e[1-9999]"), "more than"));
}

TEST(Hostlist, CompressesNeighboursOnly) {
  EXPECT_EQ(compress_hostlist({"n1", "n2", "n3", "n7", "m1"}), "n[1-3,7],m1");
  EXPECT_EQ(compress_hostlist({"n09", "n10"}), "n[09-10]");
  EXPECT_EQ(compress_hostlist({"n2", "login", "n3"}), "n2,login,n3");
}

TEST(Hostlist, CompressionLosesNothing) {
  EXPECT_TRUE(rc::check([] {
    const auto name =
        rc::gen::apply([](const std::string& stem, const std::string& digits) { return stem + digits; },
                       rc::gen::element<std::string>("n", "gpu-", "r1n"), text_of("0019"));
    const auto names = *rc::gen::container<Names>(name);
    RC_ASSERT(expand_hostlist(compress_hostlist(names)).value() == names);
  }));
}

TEST(Hostlist, WhatIsAcceptedSurvivesAnotherRound) {
  EXPECT_TRUE(rc::check([] {
    const auto names = expand_hostlist(*text_of("n12[]-, "));
    if (names) RC_ASSERT(expand_hostlist(compress_hostlist(*names)).value() == *names);
  }));
}

TEST(Hostlist, OrdersNumbersByValue) {
  Names names{"n10", "n2", "m", "n02", "n1a"};
  std::sort(names.begin(), names.end(), host_before);
  EXPECT_EQ(names, (Names{"m", "n1a", "n02", "n2", "n10"}));
}

TEST(Sizes, AreBinaryAndRoundUp) {
  EXPECT_EQ(parse_size_mib("4000"), 4000U);
  EXPECT_EQ(parse_size_mib("4gb"), 4096U);
  EXPECT_EQ(parse_size_mib("1T"), 1U << 20);
  EXPECT_EQ(parse_size_mib("1025K"), 2U);
}

TEST(Sizes, NameTheRightSpelling) {
  EXPECT_TRUE(fails_with(parse_size_mib("1.5G"), "write 1536M"));
  EXPECT_TRUE(fails_with(parse_size_mib("4GiB"), "write 4G"));
  EXPECT_TRUE(fails_with(parse_size_mib("-1G"), "whole number"));
  EXPECT_TRUE(fails_with(parse_size_mib(""), "whole number"));
  EXPECT_TRUE(fails_with(parse_size_mib("99999999999999999999T"), "too large"));
}

TEST(Sizes, PrintAsInListings) {
  EXPECT_EQ(format_size(4096), "4G");
  EXPECT_EQ(format_size(1500), "1500M");
  EXPECT_EQ(format_size(64000), "62.50G");
}

TEST(Sizes, TheExactFormReadsBack) {
  EXPECT_TRUE(rc::check([] {
    const std::uint64_t mib = *rc::gen::inRange<std::uint64_t>(0, 5000) << *rc::gen::inRange(0, 25);
    RC_ASSERT(parse_size_mib(format_size_exact(mib)).value() == mib);
  }));
}

std::int64_t limit_minutes(std::string_view text) {
  return parse_time_limit(text)->value_or(Minutes{-1}).count();
}

TEST(TimeLimits, TakeSlurmsSixForms) {
  EXPECT_EQ(limit_minutes("90"), 90);
  EXPECT_EQ(limit_minutes("0:90"), 2);
  EXPECT_EQ(limit_minutes("36:00:01"), 36 * 60 + 1);
  EXPECT_EQ(limit_minutes("1-2"), 26 * 60);
  EXPECT_EQ(limit_minutes("1-2:03"), 26 * 60 + 3);
  EXPECT_EQ(limit_minutes("1-0:0:1"), 24 * 60 + 1);
  for (const char* none : {"0", "-1", "unlimited", "INFINITE"}) EXPECT_EQ(limit_minutes(none), -1) << none;
}

TEST(TimeLimits, NameTheRightSpelling) {
  EXPECT_TRUE(fails_with(parse_time_limit("2h30m"), "write 2:30:00"));
  EXPECT_TRUE(fails_with(parse_time_limit("1:00:00:00"), "write 1-00:00:00"));
  EXPECT_TRUE(fails_with(parse_time_limit("soon"), "write MINUTES"));
  EXPECT_TRUE(fails_with(parse_time_limit("40000-0"), "100 years"));
}

TEST(TimeLimits, BothPrintedFormsReadBack) {
  EXPECT_TRUE(rc::check([] {
    const Seconds duration{*rc::gen::inRange(1, 10'000'000)};
    const auto minutes = std::chrono::ceil<Minutes>(duration).count();
    RC_ASSERT(limit_minutes(format_duration(duration)) == minutes);
    RC_ASSERT(limit_minutes(format_short_duration(duration)) == minutes);
  }));
}

// In a zone with summer time, which needs no zone files. "Now" is 2030-03-15T12:00:00 there.
class Instants : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    ::unsetenv("SLURM_TIME_FORMAT");
    ::setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    ::tzset();
  }

  static std::string read(std::string_view text, Lean lean = Lean::future) {
    const auto instant = parse_instant(text, Instant{Seconds{1'899'802'800}}, lean);
    return instant ? format_instant(*instant) : "refused";
  }
};

TEST_F(Instants, CountFromNow) {
  EXPECT_EQ(read("now"), "2030-03-15T12:00:00");
  EXPECT_EQ(read("now+90"), "2030-03-15T12:01:30");
  EXPECT_EQ(read("NOW-2days"), "2030-03-13T12:00:00");
  EXPECT_EQ(read("now+3weeks"), "2030-04-05T13:00:00");
  EXPECT_EQ(read("tomorrow"), "2030-03-16T00:00:00");
}

TEST_F(Instants, LeanTheWayTheOptionDoes) {
  EXPECT_EQ(read("9:30"), "2030-03-16T09:30:00");
  EXPECT_EQ(read("9:30", Lean::past), "2030-03-15T09:30:00");
  EXPECT_EQ(read("4:00 pm"), "2030-03-15T16:00:00");
  EXPECT_EQ(read("01/02"), "2031-01-02T00:00:00");
  EXPECT_EQ(read("1224-10:00", Lean::past), "2029-12-24T10:00:00");
}

TEST_F(Instants, RefuseWhatNoCalendarHas) {
  for (const char* text : {"", "2030-02-30", "24:00", "13:00pm", "now+1fortnight", "2030-01-01Tx"}) {
    EXPECT_EQ(read(text), "refused") << text;
  }
}

TEST_F(Instants, ReadWhatTheyPrint) {
  EXPECT_TRUE(rc::check([] {
    const std::string text =
        format_instant(Instant{Seconds{*rc::gen::inRange<std::int64_t>(0, 4'000'000'000)}});
    RC_ASSERT(read(text) == text);
  }));
}

TEST(Parsers, NeverPassControlCharactersOnInTheirErrors) {
  EXPECT_TRUE(rc::check([] {
    const std::string text = *text_of("019:-+./TGn[]\x1b\n");
    const auto is_clean = [](const auto& result) {
      return result || printable(result.error().message) == result.error().message;
    };
    RC_ASSERT(is_clean(expand_hostlist(text)) && is_clean(parse_size_mib(text)));
    RC_ASSERT(is_clean(parse_time_limit(text)) && is_clean(parse_instant(text, Instant{}, Lean::past)));
  }));
}

TEST(Signals, GoByNameOrNumber) {
  EXPECT_EQ(parse_signal("USR1"), SIGUSR1);
  EXPECT_EQ(parse_signal("sigterm"), SIGTERM);
  EXPECT_EQ(parse_signal("9"), SIGKILL);
  for (const char* text : {"", "0", "999", "SIG", "TERMINATE"}) EXPECT_FALSE(parse_signal(text)) << text;
}

TEST(Strings, NumbersAreWholeAndInRange) {
  EXPECT_EQ(parse_u32("010"), 10U);
  EXPECT_EQ(parse_i64("-5"), -5);
  EXPECT_EQ(parse_i64("+5"), 5);
  for (const char* text : {"", " 1", "1x", "-1", "4294967296"}) EXPECT_FALSE(parse_u32(text)) << text;
}

TEST(Strings, PrintableKeepsTextAndDisarmsControls) {
  EXPECT_EQ(printable("caf\xc3\xa9 \x1b[2J\n\x7f\xc2\x9b"), "caf\xc3\xa9 ?[2J???");
  EXPECT_EQ(printable("\x9b \xe9\x9b \xe2\x80\x9b \xe9"), "? \xe9? \xe2\x80\x9b \xe9");
}

TEST(Strings, OnlyACloseWordIsSuggested) {
  const std::vector<std::string_view> words{"partition", "priority", "time"};
  EXPECT_EQ(closest_word("partiton", words), "partition");
  EXPECT_EQ(closest_word("TIEM", words), "time");
  EXPECT_FALSE(closest_word("memory", words));
}

}  // namespace
}  // namespace allot
