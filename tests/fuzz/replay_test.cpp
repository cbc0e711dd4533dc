// Runs each target on its seeds, and on the inputs with which the fuzzer once found a fault.
#include <gtest/gtest.h>

#include <filesystem>

#include "base/os/fd.h"
#include "target.h"

namespace allot::fuzz {
namespace {

constexpr std::size_t kMostInputBytes = 1 << 20;

std::vector<std::string> inputs_of(const Target& target) {
  std::vector<std::string> inputs =
      target.messages != nullptr ? target.messages() : std::vector<std::string>{};
  const auto folder = std::filesystem::path{ALLOT_FUZZ_INPUTS} / target.name;
  if (!exists(folder)) return inputs;
  for (const auto& file : std::filesystem::directory_iterator{folder})
    inputs.push_back(read_file(file.path(), kMostInputBytes).value());
  return inputs;
}

class Replay : public testing::TestWithParam<Target> {};

// Seeds that are all refused would leave the fuzzer at the parser's first check.
TEST_P(Replay, KeepsItsPropertiesAndAcceptsSomeInput) {
  EXPECT_GT(std::ranges::count_if(inputs_of(GetParam()), GetParam().run), 0);
}

INSTANTIATE_TEST_SUITE_P(Target, Replay, testing::ValuesIn(all_targets()),
                         [](const auto& each) { return std::string{each.param.name}; });

TEST(Inputs, AllHaveATarget) {
  const Targets targets = all_targets();
  for (const auto& folder : std::filesystem::directory_iterator{ALLOT_FUZZ_INPUTS})
    EXPECT_EQ(std::ranges::count(targets, folder.path().filename().string(), &Target::name), 1) << folder;
}

}  // namespace
}  // namespace allot::fuzz
