#include <gtest/gtest.h>

#include "cli/allot/metrics/families.h"

namespace allot::cli::metrics {
namespace {

TEST(Metrics, ALabelCannotEndItsLineOrSpoilThePage) {
  EXPECT_EQ(
      exposition({{"a", Type::counter, "Help.", {{{{"b", "\"\\\n\xff% x"}, {"c", ""}}, 68719476736.0}}}}),
      "# HELP a Help.\n# TYPE a counter\na{b=\"\\\"\\\\%0A%FF%25 x\",c=\"\"} 68719476736\n");
}

TEST(Metrics, BucketsAreCumulativeAndForecastsAreShares) {
  wire::monitor::Metrics metrics{.since_start = {.waits = {.buckets = {{1}, {10}}}},
                                 .forecasts = {4, 3, Seconds{90}}};
  for (const double wait_s : {1.0, 2.5, 60.0}) metrics.since_start.waits.add(wait_s);
  const std::string text = exposition(families_of(metrics));
  for (const char* lines :
       {"allot_job_wait_seconds_bucket{le=\"1\"} 1\nallot_job_wait_seconds_bucket{le=\"10\"} 2\n"
        "allot_job_wait_seconds_bucket{le=\"+Inf\"} 3\nallot_job_wait_seconds_sum 63.5\n"
        "allot_job_wait_seconds_count 3\n",
        "\nallot_forecast_median_error_seconds 90\n", "\nallot_forecast_within_range_ratio 0.75\n"})
    EXPECT_NE(text.find(lines), std::string::npos) << lines;
}

}  // namespace
}  // namespace allot::cli::metrics
