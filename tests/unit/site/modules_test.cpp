// [modules].
#include "model/hosts/rules.h"
#include "sample.h"

namespace allot::site::test {
namespace {

using Names = std::vector<std::string>;

// Twelve lines.
const std::string kTwoTypes = R"([[nodes]]
names = "s[1-2]"
cores = 8
memory = "16 GB"
features = ["skylake", "ib"]
[[nodes]]
names = "z1"
cores = 8
memory = "16 GB"
features = ["zen3", "ib"]
[partitions.main]
nodes = "all"
)";
const std::string kSkylake = "[modules.trees.skylake]\npath = '/sw/sky'\n";

Names path_on(const Site& site, std::string_view node) {
  const Modules& modules = host_rules_of(site).modules.value();
  const ModuleTree* tree = modules.tree_of(*named(site.nodes, node));
  return tree != nullptr ? modules.path_of(*tree) : Names{};
}

TEST(Modules, ATreeIsForTheFeatureOfItsNameUnlessItSaysOtherwise) {
  const Site site =
      site_of(kTwoTypes + "[modules]\nlmod = '/opt/lmod/libexec/lmod'\ncommon = '/sw/all/:/sw//x'\n" +
              kSkylake + "[modules.trees.amd]\npath = ['/sw/amd', '/sw/amd2']\nnodes = 'z1'\n");
  EXPECT_EQ(host_rules_of(site).modules.value().lmod, "/opt/lmod");
  EXPECT_EQ(path_on(site, "s2"), (Names{"/sw/sky", "/sw/all", "/sw/x"}));
  EXPECT_EQ(path_on(site, "z1"), (Names{"/sw/amd", "/sw/amd2", "/sw/all", "/sw/x"}));
}

TEST(Modules, CommonAloneServesEveryNodeAndMayBeRelativeToTheFile) {
  Site site = site_of(kTwoTypes + "[modules]\ncommon = ['../modules/all', 'here', '../../../../up']\n");
  site.file = "/etc/allot/site.toml";
  anchor_modules(site);
  EXPECT_EQ(path_on(site, "z1"), (Names{"/etc/modules/all", "/etc/allot/here", "/up"}));
}

TEST(Modules, EachMistakeGetsOneFindingWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[modules]\n", "f:13:1: error: common is missing"},
      {kSkylake, R"(warning: no module tree is for "z1", which will be drained)"},
      {kSkylake + "[modules.trees.net]\npath = '/n'\nfeatures = 'ib'\n",
       R"(f:15:1: error: the trees skylake and net are both for "s[1-2]")"},
      {kSkylake + "[modules.trees.zen3]\npath = '/z'\nfeatures = ['zen3', 'Skylake']\n",
       R"(warning: no node has the feature "Skylake"; the closest is "skylake")"},
      {"[modules.trees.zen3]\n", "error: path is missing"},
      {"[modules.trees.zen3]\npath = []\n", "error: path: it names no folder"},
      {"[modules.trees.zen3]\npaths = '/z'\n", R"(unknown key "paths")"},
      {"[modules.trees.zen3]\npath = '/z'\nnodes = 'z2'\n", R"(there is no node "z2")"},
      {"[modules]\ncommon = '$EBROOT/all'\n", "f:14:10: error: common: no ~ or variable is expanded"},
      {"[modules]\ncommon = '/tmp/sw'\n[private_tmp]\n", R"(f:13:1: warning: [private_tmp] hides "/tmp/sw")"},
      {"[modules]\ncommon = 7\n", "this is not a path"},
      {"[modules]\ncommon = '/sw'\nlmod = 'lmod'\n", "is not an absolute path"}};
  for (const auto& [lines, finding] : cases) {
    const std::string said = findings_of(kTwoTypes + lines);
    EXPECT_TRUE(std::ranges::count(said, '\n') == 1 && said.find(finding) != std::string::npos)
        << lines << said;
  }
}

}  // namespace
}  // namespace allot::site::test
