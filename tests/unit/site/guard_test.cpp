// [login_guard].
#include "model/hosts/rules.h"
#include "sample.h"

namespace allot::site::test {
namespace {

// What follows it is on line 15.
const std::string kGuarded =
    kSmall + "[[nodes]]\nnames = 'login'\nrole = 'login'\ncores = 4\nmemory = '1G'\n[login_guard]\n";

LoginGuard guard_of(const std::string& lines) {
  return host_rules_of(site_of(kGuarded + lines)).guard.value();
}

TEST(Guard, IsOffUnlessAskedForAndNeedsNoKey) {
  EXPECT_FALSE(host_rules_of(site_of(kSmall)).guard);
  EXPECT_EQ(guard_of("").block_after, 3);
}

TEST(Guard, IsReadAsPeopleWriteIt) {
  const LoginGuard rule = guard_of(
      "cpus = 1.5\nthrottle_cpus = '25 %'\nmemory = '16gb'\nwarn_after = '10 min'\nthrottle_after = '1m'\n"
      "release_after = '30s'\nblock_after = 'Never'\nremember = '7d'\ninterval = '5s'\nreport_only = true\n"
      "exempt_programs = 'rsync, g++, /usr/lib/gcc/'\n");
  EXPECT_EQ(std::tuple(rule.cpu_percent, rule.throttle_percent, rule.memory_mib, rule.block_after),
            std::tuple(150U, 25U, 16384U, 0U));
  EXPECT_EQ(
      (std::vector{rule.warn_after, rule.throttle_after, rule.release_after, rule.remember, rule.interval}),
      (std::vector<Seconds>{Minutes{10}, Minutes{1}, Seconds{30}, std::chrono::days{7}, Seconds{5}}));
  EXPECT_EQ(rule.programs, (std::vector<std::string>{"rsync", "g++", "/usr/lib/gcc"}));
  EXPECT_TRUE(rule.report_only);
}

TEST(Guard, MistakesAreNamedWithTheirLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"cpus = 0", "less than 0.01 CPUs"},
      {"cpus = 75", "nobody can exceed it"},
      {"cpus = 'half'", "not a number of CPUs"},
      {"throttle_cpus = 99999", "over 4096 CPUs"},
      {"interval = '0s'", "cannot be 0"},
      {"warn_after = 300", "lacks a unit"},
      {"warn_after = '5s'", "looked at only every 10s"},
      {"block_after = 0", "or \"never\""},
      {"block_after = 21", "from 1 to 20"},
      {"exempt_programs = ['rsync -a']", "with no arguments"},
      {"exempt_programs = ['bin/rsync']", "not an absolute path"},
      {"exempt_programs = ['python*']", "is a pattern"},
      {"exempt_programs = ['/']", "report_only"},
      {"report_onyl = true", "the closest is report_only"}};
  for (const auto& [line, finding] : cases) {
    const std::string said = findings_of(kGuarded + line);
    EXPECT_TRUE(said.starts_with("f:15:") && said.find(finding) != std::string::npos) << line << '\n' << said;
  }
  EXPECT_NE(findings_of(kSmall + "[login_guard]").find("no effect without a login node"), std::string::npos);
}

}  // namespace
}  // namespace allot::site::test
