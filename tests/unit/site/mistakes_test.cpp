// What is said of a bad file, and where.
#include <sys/stat.h>
#include <unistd.h>

#include "sample.h"
#include "site/bounds.h"

namespace allot::site::test {
namespace {

struct Case {
  std::string lines;  // from line 9 on
  std::string finding;
};

// Each case must give one finding, which has that text in it.
void expect_each(Finding::Severity severity, const std::vector<Case>& cases) {
  for (const auto& [lines, finding] : cases) {
    const Reading reading = read_site(kSmall + lines);
    const std::string said = describe("f", reading.findings);
    EXPECT_TRUE(reading.findings.size() == 1 && said.find(finding) != std::string::npos) << lines << '\n'
                                                                                         << said;
    EXPECT_EQ(reading.site.has_value(), severity == Finding::Severity::warning) << lines;
  }
}

void expect_errors(const std::vector<Case>& cases) { expect_each(Finding::Severity::error, cases); }

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Mistakes, AllAreReportedInOneRunInTheFilesOrder) {
  EXPECT_EQ(
      findings_of(kSmall + "max_tme = '1d'\ndefault_time = 2h\nqos = 'norml'\ngrace = 30\n"),
      "f:9:1: error: unknown key \"max_tme\" in partitions.main; the closest is max_time\n"
      "f:10:16: error: the value of default_time is not TOML; put the value in quotes: default_time = "
      "\"2h\"\n"
      "f:11:7: error: there is no QOS \"norml\"; the closest is \"normal\"\n"
      "f:12:9: error: grace: \"30\" lacks a unit; write it as in \"30s\", \"90 min\", \"1h30m\", \"7d\" or "
      "\"7-00:00:00\"\n");
}

TEST(Mistakes, SlurmsWordsAreTranslated) {
  expect_errors({
      {"MaxTime = '1d'", "write max_time"},
      {"DefMemPerCPU = 4000", "write default_memory_per_cpu"},
      {"[qos.normal]\nMaxJobsPU = 4", "write per_user = { running_jobs = COUNT }"},
      {"[licenses.matlab]\ncount = 4", "the closest is licences"},
      {"time_zone = 'UTC'", "at the top of the file"},
      {"[[nodes]]\nnames = 'm'\ncpus = 4\nmemory = '1G'", "write cores"},
  });
}

TEST(Mistakes, OfSyntax) {
  expect_errors({
      {"nodes = 'n1'", "f:9:9: error: \"nodes\" is given twice"},
      {"exclusive = True", "write exclusive = true"},
      {"max_time = \u201c1d\u201d", "straight quotes"},
      {"allow_groups = ['a'\ntier = 2", "missing comma, quote or closing bracket"},
      {"max_time: 7d", "write = after max_time, not a colon"},
      {"max_nodes = 1,000", "f:9:13: error: the value of max_nodes is not TOML; write a number with no"},
      {"description = \u00e4lter", "f:9:15: error: the value of description is not TOML"},
      {"[nodes]", "only [[nodes]] is repeated"},
      {"; a comment", "a comment begins with #"},
      {"description = 'M\xfcnster'", "save the file as UTF-8"},
  });
  EXPECT_EQ(read_site("```toml\n" + kSmall + "tier: 2\nqos = 'x'\n```\n").findings.size(), 4U);
  EXPECT_EQ(findings_of(std::string_view{"\xff\xfen\0", 4}),
            "f:1:1: error: the file is in UTF-16, or is not text; save it as UTF-8\n");
}

TEST(Mistakes, OfNames) {
  expect_errors({
      {"[partitions.b]\nnodes = 'n[01-04]'",
       "there are no nodes \"n[01-04]\"; check the range and its leading zeros"},
      {"[partitions.b]", "nodes is missing in partitions.b"},
      {"[partitions.'a,b']\nnodes = 'all'", "cannot be a name"},
      {"[[nodes]]\nnames = 'n[4-5]'\ncores = 1\nmemory = '1G'", "\"n4\" is declared already"},
      {"[users.ada.l]", "a name with a dot needs quotes"},
      {"[variables]\nname = 'lab'", "move it above every [heading]"},
      {"[accounts.a]\n[accounts.A]", "also declared on line 9"},
      {"[accounts.a]\nusers = ['ada', 'ada']", "also listed on line 10"},
      {"billing = { per_gpu = { a10 = 1 } }", "there is no GPU model \"a10\"; the closest is \"a100\""},
      {"description = \"\\u001b[2J\"", "control character"},
      {"\"\\u001b[2J\" = 1", "unknown key \"?[2J\""},
  });
}

TEST(Mistakes, RulesThatCannotBothHold) {
  expect_errors({
      {"max_time = '1h'\ndefault_time = '2h'",
       "f:10:16: error: partition main: default_time, 2h, is above max_time, 1h"},
      {"min_nodes = 5", "above the number of its nodes"},
      {"default_memory_per_node = '17 GB'", "usable memory of its largest node, 16 GB"},
      {"default_memory_per_cpu = '1G'\ndefault_memory_per_node = '1G'", "keep one of the two"},
      {"default = true\n[partitions.b]\nnodes = 'all'\ndefault = true", "main is the default already"},
      {"allow_qos = 'normal'\ndeny_qos = 'normal'", "in both allow_qos and deny_qos"},
      {"[[nodes]]\nnames = 'm'\ncores = 1\nmemory = '1G'\nusable_memory = '2G'",
       "more than the 1 GB installed"},
      {"[[nodes]]\nnames = 'm'\ncores = 1\nmemory = '1G'\nrole = 'login'\n[partitions.b]\nnodes = 'm'",
       "only compute nodes take jobs"},
      {"[accounts.a]\nparent = 'b'\n[accounts.b]\nparent = 'a'", "a -> b -> a"},
      {"[qos.x]\n[accounts.a]\nqos = 'x'\ndefault_qos = 'normal'", "not one that may be used"},
      {"[qos.normal]\npreempts = 'normal'", "round in a circle"},
      {"[users.ada]\nexception.max_time = 'unlimited'", "an exception is a figure"},
      {"[reservations.r]\nnodes = 'n1'\nstart = 2030-01-02\nend = 2030-01-01", "over when it starts"},
      {"[reservations.r]\nnodes = 'n[1-2]'\nusers = 'a'\nweekly = 'Mon 22:00-06:00'\n"
       "[reservations.s]\nnodes = 'n2'\nusers = 'b'\nweekly = 'Tue'",
       "r and s both hold node n2"},
  });
}

TEST(Mistakes, OfCommands) {
  expect_errors({
      {"[upkeep]\nprolog = '/usr/sbin/nhc -t  60'", R"(write a list: ["/usr/sbin/nhc", "-t", "60"])"},
      {"[upkeep]\nprolog = '/bin/a > /log'", "put it in a script"},
      {"[upkeep]\nepilog = 'epilog.sh'", "\"epilog.sh\" is not an absolute path"},
      {"[upkeep]\nepilog = []", "to run none, leave it out"},
      {"[upkeep]\nreboot = true", "this is not a command"},
      {"[upkeep]\nreboot = ['/bin/a', 5]", "put each in quotes"},
      {"[upkeep]\nreboot = [\"/bin/a\\u0000b\"]", "NUL"},
      {"[upkeep]\nreboot = [" + repeated("'/a',", 65) + "]", "over 64 words"},
      {"[upkeep]\ncommand_timeout = '0s'", "cannot be 0"},
      {"[upkeep]\nHealthCheckProgram = '/a'", "write health_check"},
      {"[failure]\nsuspect_percent = 101", "over 100"},
      {"[power]\noff = '/a'", "on is missing in power"},
      {"[power]\noff = '/a'\nResumeProgram = '/b'", "write on"},
      {"[power]\noff = '/a'\non = '/b'\nkeep_on = 'n5'", "there is no node \"n5\""},
      {"prolog = '/a'", "under [upkeep]"},
      {"[jobs]\nmpi = 'openmpi'", "pmix"},
  });
}

TEST(Mistakes, OfSwitches) {
  const std::string leaf = "[switches]\na.nodes = 'all'\n";
  std::string tower = leaf + "s1.switches = 'a'\n";
  for (int level = 2; level <= 8; ++level)
    tower += "s" + std::to_string(level) + ".switches = 's" + std::to_string(level - 1) + "'\n";
  expect_errors({
      {"[switches.a]", "nodes is missing in switches.a"},
      {leaf + "b.nodes = 'n[2-3]'", "f:11:11: error: \"n[2-3]\" is beneath switch a already"},
      {leaf + "b.switches = 'a'\nc.switches = 'a'", "\"a\" is beneath switch b already"},
      {leaf + "b.switches = 'aa'", "there is no switch \"aa\""},
      {leaf + "b.switches = 'b'", "b -> b"},
      {leaf + "b.switches = ['a', 'c']\nc.switches = 'b'", "b -> c -> b"},
      {tower, "switch a is more than 8 levels deep"},
  });
}

TEST(Mistakes, RulesThatWorkButNotAsMeantAreWarnings) {
  expect_each(Finding::Severity::warning,
              {
                  {"[variables]\nA = '$HOME'", "not expanded"},
                  {"allow_groups = []", "restricts nothing"},
                  {"allow_groups = 'ALL'", "not as everybody"},
                  {"max_memory_per_node = '1 TB'", "no node can reach"},
                  {"when_preempted = 'cancel'", "so none preempts it"},
                  {"deny_accounts = 'root'", "nobody can use partition main"},
                  {"[qos.x]\n[accounts.a]", "nobody can use QOS x"},
                  {"[qos.normal]\ngrace = '1m'", "no QOS preempts"},
                  {"[qos.normal]\nper_job.gpus = 9", "the site has 8"},
                  {"max_time = '1h'\n[qos.normal]\nmax_time = '2h'", "add over_partition_time"},
                  {"[accounts.root]\nmax_time = '1h'\n[accounts.a]\nmax_time = 'unlimited'",
                   "f:12:12: warning: \"unlimited\" does not lift the max_time of account root"},
                  {"[accounts.a]\nper_job.gpus.a100 = 1\n[qos.normal]\nper_job.gpus.a100 = 'unlimited'",
                   "does not lift the per_job.gpus.a100 of account a"},
                  {"[accounts.a]\n[users.ada]\ndefault_account = 'a'", "no member of their default account"},
                  {"[reservations.r]\nnodes = 'n1'", "is for nobody"},
                  {"[switches.a]\nnodes = 'n[1-2]'", "\"n[3-4]\" is on no switch"},
                  {"[upkeep]\nhealth_interval = '1m'", "no effect without health_check"},
                  {"[upkeep]\nreboot = ['/sbin/shutdown -r now']", "the first word is all one path"},
                  {"[power]\nidle_time = '1m'", "no effect without off and on"},
                  {"[power]\nboot_time = '1h'", "raise boot_timeout"},
              });
}

TEST(Mistakes, OfKnownProblemsAndMail) {
  const std::string problem = "[problems.x]\ncause = 'It broke.'\nremedy = 'Mend it.'\n";
  expect_errors({
      {problem, "or symptom = \"leak\""},
      {problem + "text = 'a'", "would be found in any log"},
      {problem + "pattern = 'a*'", "would be found in any line"},
      {problem + "pattern = 'f(x'", "for plain words, use the key text"},
      {problem + "pattern = '(x{30}y){30}(z{30}y){30}(w{30}y){30}'", "the pattern is too large"},
      {problem + "symptom = 'leek'", "leak"},
      {problem + "text = 'broken'\npartitions = 'mian'", "the closest is \"main\""},
      {"[problems.x]\ntext = 'broken'\ncause = 'It broke.'", "What to do about it"},
      {"[mail]\ndomain = 'a b'", "is not a domain"},
  });
  expect_each(Finding::Severity::warning,
              {{problem + "text = 'broken'\nfeatures = 'none'", "no node has the feature"}});
}

TEST(Mistakes, PastALimit) {
  expect_errors({
      {"x = " + repeated("[", 100'000), "nested more than 16 deep"},
      {repeated("x.", 100'000) + "x = 1", "nested more than 16 deep"},
      {repeated("#", bounds::kFileBytes), "the file is over 4 MB"},
      {"[[nodes]]\nnames = 'm[1-100000]'\ncores = 1\nmemory = '1G'", "more than 100000 nodes"},
      {"[partitions.b]\nnodes = 'n[1-999999999]'", "f:10:9: error: nodes: "},
      {"[partitions.b]\nnodes = [" + repeated("'n[1-200000]',", 1000) + "]", "the site is over 128 MB"},
  });
}

TEST(Mistakes, OnlySoManyAreShown) {
  std::string text = kSmall;
  for (int key = 0; key < 1000; ++key) text += "key" + std::to_string(key) + " = 1\n";
  const auto findings = read_site(text).findings;
  ASSERT_EQ(findings.size(), bounds::kFindings + 1);
  EXPECT_EQ(findings.back().message, "800 more findings are not shown");
}

TEST(Mistakes, WhatIsNotAFileIsRefusedWithoutWaiting) {
  const std::string pipe = testing::TempDir() + "allot-site-pipe." + std::to_string(::getpid());
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  EXPECT_EQ(read_site_file(pipe).findings.at(0).message, "this is not a regular file");
  ::unlink(pipe.c_str());
  EXPECT_EQ(describe("f", read_site_file(pipe).findings),
            "f: error: cannot read it: No such file or directory\n");
}

}  // namespace
}  // namespace allot::site::test
