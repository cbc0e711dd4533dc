#include "agent/activity/counters.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace allot::agent {
namespace {

class CountersTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(::mkdtemp(root.data()), nullptr);
    std::filesystem::create_directories(root + "/proc/net");
  }
  void TearDown() override { std::filesystem::remove_all(root); }

  Counters counters(const std::string& ticks, const std::string& interfaces) {
    std::ofstream{root + "/proc/stat"} << "cpu  " << ticks << "\ncpu0 1 1 1 1\ncpu1 1 1 1 1\nintr 5\n";
    std::ofstream{root + "/proc/meminfo"} << "MemTotal: 8192 kB\nMemFree:  1024 kB\nMemAvailable:  3072 kB\n";
    std::ofstream{root + "/proc/net/dev"} << "Inter-|   Receive |  Transmit\n face |bytes packets\n"
                                          << interfaces;
    return read_counters(root).value();
  }
  static std::string line(const std::string& name, int received, int sent) {
    return "  " + name + ": " + std::to_string(received) + " 9 9 9 9 9 9 9 " + std::to_string(sent) +
           " 9 9\n";
  }

  std::string root = testing::TempDir() + "allot-counters-XXXXXX";
};

TEST_F(CountersTest, WaitingForADiskAndStolenTimeAreNotWork) {
  const Counters before = counters("100 0 0 100 0 0 0 0 0 0", "");
  const Counters after = counters("200 50 50 500 200 25 25 150 100 0", "");
  const HostActivity activity = activity_between(before, after, Seconds{5});
  EXPECT_EQ(activity.cpu_permille, 250U);
  EXPECT_EQ(activity.cpus, 2U);
  EXPECT_EQ(activity.available_memory_mib, 3U);
}

TEST_F(CountersTest, BytesCountOnceAndNeverForTheLoopback) {
  const auto rates = [&] {
    const Counters before = counters("1", line("lo", 0, 0) + line("eth0", 100, 100) + line("bond0", 0, 0));
    const Counters after =
        counters("1", line("lo", 900, 900) + line("eth0", 300, 700) + line("bond0", 20, 60));
    const HostActivity activity = activity_between(before, after, Seconds{2});
    return std::pair{activity.received_bytes_per_s, activity.sent_bytes_per_s};
  };
  EXPECT_EQ(rates(), std::pair(110UL, 330UL));
  std::filesystem::create_directories(root + "/sys/class/net/eth0/device");
  EXPECT_EQ(rates(), std::pair(100UL, 300UL));
}

TEST_F(CountersTest, ANewOrResetCounterMakesNoSpike) {
  const Counters before = counters("500 0 0 500", line("eth0", 9000, 9000));
  const Counters after = counters("5 0 0 5", line("eth0", 10, 10) + line("eth1", 7000, 7000));
  const HostActivity activity = activity_between(before, after, Seconds{0});
  EXPECT_EQ(activity.cpu_permille + activity.received_bytes_per_s + activity.sent_bytes_per_s, 0U);
}

TEST_F(CountersTest, AHiddenProcGivesNothing) { EXPECT_FALSE(read_counters(root)); }

}  // namespace
}  // namespace allot::agent
