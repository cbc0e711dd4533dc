// Amounts and dates as people write them.
#include <gtest/gtest.h>

#include "site/text/amounts.h"
#include "site/text/moments.h"

namespace allot::site {
namespace {

using namespace std::chrono_literals;

std::int64_t unix_time(const char* text, DayEdge edge = DayEdge::start) {
  return moment(text, *Calendar::of("Europe/Berlin"), edge).map(unix_seconds).value_or(-1);
}

TEST(Spellings, Sizes) {
  for (const char* text : {"1536 MB", "1536M", "1.5 GB", "1.5GiB", " 1.50 gb ", "1.5\u00a0G", "1572864 KB"})
    EXPECT_EQ(size_mib(text).value_or(0), 1536U) << text;
  EXPECT_EQ(size_mib("4 TB").value_or(0), 4U << 20);
  for (const char* text : {"", "192", "GB", "1,5 GB", "1,500 MB", "1.500 MB", "1 500 MB", "-1 GB", "0 GB",
                           "1e3 MB", "1 GB 5", "1.2.3 GB", "2 B", "9999999999 PB", "nan GB"}) {
    EXPECT_FALSE(size_mib(text)) << text;
  }
}

TEST(Spellings, Durations) {
  for (const char* text : {"36h", "1d12h", "1.5 days", "1 Day, 12 Hours", "2160 min", "36:00:00", "1-12",
                           "1-12:00", "1-12:00:00", "1\u201312:00:00"}) {
    EXPECT_EQ(duration(text).value_or(-1s), 36h) << text;
  }
  EXPECT_EQ(duration("0").value_or(-1s), 0s);
  for (const char* text : {"", "90", "1:30", "1h30", "30m1h", "1h1h", "-5 min", "1,5 h", "1 month", "6M",
                           "1:60:00", "0.5s", "1:2:3:4", "99999 weeks"}) {
    EXPECT_FALSE(duration(text)) << text;
  }
}

TEST(Spellings, ATimeLimitIsNeverRoundedInSilence) {
  EXPECT_EQ(time_limit("90s").error().fix, R"(write "2m")");
  EXPECT_FALSE(time_limit("0"));
  EXPECT_EQ(or_unlimited<time_limit>("UNLIMITED").value(), std::nullopt);
}

TEST(Spellings, ClockRatesAndCounts) {
  EXPECT_EQ(clock_mhz("2.3 GHz").value_or(0), 2300U);
  EXPECT_EQ(clock_mhz("2300MHz").value_or(0), 2300U);
  for (const char* text : {"2.3", "2.3 MHz", "2.300 MHz", "2300 GHz"}) EXPECT_FALSE(clock_mhz(text)) << text;
  for (const char* text : {"1.0", "1,000", "-1", "4294967296", "ten"}) EXPECT_FALSE(count(text)) << text;
}

TEST(Spellings, DatesAreByTheSitesClocks) {
  constexpr std::int64_t kHour = 3600;
  constexpr std::int64_t kMarch4 = 1'898'812'800;  // 2030, 00:00 UTC
  EXPECT_EQ(unix_time("2030-03-04 08:00"), kMarch4 + (7 * kHour));
  EXPECT_EQ(unix_time("2030-03-04T08:00:00Z"), kMarch4 + (8 * kHour));
  EXPECT_EQ(unix_time("2030-03-04T08:00:00-05:00"), kMarch4 + (13 * kHour));
  EXPECT_EQ(unix_time("2030-03-04"), kMarch4 - kHour);
  EXPECT_EQ(unix_time("2030-03-04", DayEdge::end), kMarch4 + (23 * kHour));
  EXPECT_EQ(unix_time("2030-04-01") - unix_time("2030-03-31"), 23 * kHour);
}

TEST(Spellings, DatesThatReadTwoWaysOrNoneAreRefused) {
  for (const char* text :
       {"03/04/2030", "04.03.2030", "30-03-04", "2030-02-30", "2030-03-04 8pm", "2030-03-04 8:00 PM",
        "2030-03-04 25:00", "2030-03-31 02:30", "2030-10-27 02:30", "tomorrow", "1898812800"}) {
    EXPECT_EQ(unix_time(text), -1) << text;
  }
}

TEST(Spellings, WeeklyHours) {
  const auto read = [](const char* text) {
    const WeeklyHours hours = weekly_hours(text).value_or(WeeklyHours{});
    return std::tuple{unsigned{hours.days}, hours.from, hours.until};
  };
  for (const char* text :
       {"Mon-Fri 08:00-20:00", "weekdays 8:00 - 20:00", "monday\u2013friday 08:00\u201320:00"})
    EXPECT_EQ(read(text), std::tuple(0b0011111U, 8h, 20h)) << text;
  EXPECT_EQ(read("Sat, Sun"), std::tuple(0b1100000U, 0h, 24h));
  EXPECT_EQ(read("Fri-Mon 22:00-06:00"), std::tuple(0b1110001U, 22h, 6h));
  for (const char* text : {"", "08:00-20:00", "Mon 8-20", "Mon 8:00", "T 08:00-09:00", "Mon 8:00am-8:00pm"})
    EXPECT_FALSE(weekly_hours(text)) << text;
}

}  // namespace
}  // namespace allot::site
