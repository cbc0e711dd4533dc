#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "host/files.h"
#include "host/process/processes.h"
#include "host/spool.h"
#include "wire/framing.h"

namespace allot::host {
namespace {

TEST(Process, IsReadWhateverItCallsItself) {
  EXPECT_TRUE(rc::check([](const std::string& name) {
    const auto process =
        parse_process("12 (" + name + ") Z 1) S 3 4 5 0 -1 0 0 0 0 0 100 200 300 400 20 0 1 0\n");
    RC_ASSERT(process.has_value());
    RC_ASSERT(process->pid == 12 && process->parent == 3 && process->group == 4);
    RC_ASSERT(process->session == 5 && !process->zombie);
    RC_ASSERT(process->user_cpu == Seconds{4} && process->system_cpu == Seconds{6});
  }));
  EXPECT_FALSE(parse_process(""));
  EXPECT_FALSE(parse_process("12 (cut) S 3 4"));
}

TEST(KernelFile, GivesTheValueOfAWholeKey) {
  const char* text = "inactive_anon 1\nanon_thp 2\nanon 3\nRssAnon:\t   4 kB\nlast 5";
  EXPECT_EQ(value_of(text, "anon"), 3U);
  EXPECT_EQ(value_of(text, "RssAnon"), 4U);
  EXPECT_EQ(value_of(text, "last"), 5U);
  EXPECT_EQ(value_of(text, "inactive"), 0U);
}

class SpoolTest : public testing::Test {
 public:
  SpoolTest() { path = ::mkdtemp(path.data()); }
  ~SpoolTest() override { std::filesystem::remove_all(path); }

  std::string path = "/tmp/allot-spool-test.XXXXXX";
};

TEST_F(SpoolTest, PassesOverARecordOfALaterRelease) {
  const RunFolder folder = Spool::open(path).value().folder({"n1", {JobId{1}}});
  ASSERT_TRUE(folder.create({}));
  std::ofstream{folder.path() + "/journal", std::ios::app} << wire::with_length_prefix({"\x7a\0", 2});
  ASSERT_TRUE(folder.append(Started{}));
  const auto records = folder.records().value();
  ASSERT_EQ(records.size(), 2U);
  EXPECT_TRUE(std::holds_alternative<Started>(records.back()));
}

TEST_F(SpoolTest, KeepsEveryWholeRecordOfAJournalThatIsCutAnywhere) {
  const RunKey key{"node.example", {JobId{7}, 2}};
  const Spool spool = Spool::open(path).value();
  const RunFolder folder = spool.folder(key);
  const std::string journal = folder.path() + "/journal";
  ASSERT_TRUE(folder.create({UserId{5}}));
  EXPECT_FALSE(folder.create({}));
  EXPECT_EQ(spool.runs().value(), std::vector{key});

  const auto first_ends = std::filesystem::file_size(journal);
  ASSERT_TRUE(folder.append(report::RunEnded{.failure = "why"}));
  EXPECT_EQ(std::get<report::RunEnded>(folder.records().value().at(1)).failure, "why");
  for (auto size = std::filesystem::file_size(journal); size-- > 0;) {
    std::filesystem::resize_file(journal, size);
    const auto records = folder.records().value();
    const bool keeps_launch = size >= first_ends;
    const bool is_torn = size != first_ends && size != 0;  // so the run may have begun
    ASSERT_EQ(records.size(), (keeps_launch ? 1U : 0U) + (is_torn ? 1U : 0U));
    EXPECT_TRUE(!keeps_launch || std::holds_alternative<Launched>(records.front()));
    EXPECT_TRUE(!is_torn || std::holds_alternative<Started>(records.back()));
  }
  folder.remove();
  EXPECT_TRUE(spool.runs().value().empty());
}

TEST_F(SpoolTest, RefusesAnotherFormat) {
  ASSERT_TRUE(Spool::open(path));
  ASSERT_TRUE(write_small(path + "/version", "2"));
  EXPECT_NE(Spool::open(path).error().message.find("has format 2"), std::string::npos);
}

}  // namespace
}  // namespace allot::host
