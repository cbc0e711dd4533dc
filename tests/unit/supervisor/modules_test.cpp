// What is made of a run's record of its modules.
#include <gtest/gtest.h>

#include "model/hosts/modules.h"
#include "supervisor/modules/record.h"

namespace allot::supervisor {
namespace {

using Names = std::vector<std::string>;

TEST(ModuleRecord, InheritedModulesCountUnlessTheScriptChangesThem) {
  EXPECT_EQ(modules_in("<a:b\n", {}), (Names{"a", "b"}));
  EXPECT_EQ(modules_in("<a:b\n=\n", {"a:b"}), Names{});
  EXPECT_EQ(modules_in("<a\n=a:b\n=\n=c\n=torn", {}), (Names{"a", "b", "c"}));
  EXPECT_EQ(modules_in("<a\n", {"a", "x:y"}), (Names{"x", "y"}));
}

TEST(ModuleRecord, IsBoundedAndSafeWhateverANodeReports) {
  Names record{"a"};
  record_modules(record, {"a", "", "b\x1b[2J|c,d", std::string(1000, 'x')});
  EXPECT_EQ(record, (Names{"a", "b?[2J?c?d", std::string(kModuleNameBytes, 'x')}));
  Names many;
  many.reserve(1000);
  for (int each = 0; each < 1000; ++each) many.push_back(std::to_string(each));
  record_modules(record, many);
  EXPECT_EQ(record.size(), kModulesPerRun);
}

}  // namespace
}  // namespace allot::supervisor
