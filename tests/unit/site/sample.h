// A small site to which a test adds the lines that it is about.
#pragma once

#include <gtest/gtest.h>

#include "site/site_file.h"

namespace allot::site::test {

// Eight lines. What follows it is still in [partitions.main].
inline const std::string kSmall = R"(time_zone = "Europe/Berlin"
[[nodes]]
names = "n[1-4]"
cores = 8
memory = "16 GB"
gpus = { a100 = 2 }
[partitions.main]
nodes = "all"
)";

inline std::string findings_of(std::string_view text) { return describe("f", read_site(text).findings); }

// Of a file that must give no finding at all.
inline Site site_of(std::string_view text) {
  const Reading reading = read_site(text);
  EXPECT_EQ(describe("f", reading.findings), "") << text;
  return reading.site.value_or(Site{});
}

}  // namespace allot::site::test
