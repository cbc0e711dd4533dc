// [private_tmp] and [ssh] in the site file.
#include "model/hosts/rules.h"
#include "sample.h"

namespace allot::site::test {
namespace {

HostRules rules_of(const std::string& lines) { return host_rules_of(site_of(kSmall + lines)); }

TEST(PrivateTmpFile, IsOffUnlessItsTableIsThere) {
  EXPECT_FALSE(rules_of("").private_tmp);
  EXPECT_EQ(rules_of("[private_tmp]").private_tmp.value().folder, "/tmp");
  EXPECT_EQ(rules_of("[private_tmp]\nfolder = '/scratch//tmp/'").private_tmp.value().folder, "/scratch/tmp");
}

TEST(SshFile, TakesListsAndSingleNames) {
  EXPECT_FALSE(rules_of("").ssh);
  EXPECT_TRUE(rules_of("[ssh]").ssh);
  const SshRule rule = rules_of("[ssh]\nexempt_users = 'ann, bo'\nexempt_groups = ['ops']").ssh.value();
  EXPECT_EQ(rule.exempt_users, (std::vector<std::string>{"ann", "bo"}));
  EXPECT_EQ(rule.exempt_groups, std::vector<std::string>{"ops"});
}

TEST(PrivateTmpAndSshFile, MistakesAreNamedWithTheirLine) {
  for (const auto& [lines, finding] : std::vector<std::pair<std::string, std::string>>{
           {"[private_tmp]\nfolder = 'scratch'", "is not an absolute path"},
           {"[private_tmp]\nfolder = '/scratch/%j'", "each node and job gets its own"},
           {"[private_tmp]\nfolder = '/scratch/$USER'", "nothing is filled in"},
           {"[private_tmp]\nfoldr = '/scratch'", "the closest is folder"},
           {"[ssh]\nexempt_user = 'ann'", "the closest is exempt_users"},
           {"[ssh]\nexempt_groups = 'a/b'", "exempt_groups"}}) {
    const std::string said = findings_of(kSmall + lines);
    EXPECT_TRUE(said.starts_with("f:10:") && said.find(finding) != said.npos) << said;
  }
}

}  // namespace
}  // namespace allot::site::test
