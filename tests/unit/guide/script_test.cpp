// The script and the example commands, as they are printed, against a core that has the site's real users.
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "random_sites.h"
#include "reading.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using Kind = Resource::Kind;

void apply_option(JobRequest& request, std::string word) {
  std::erase(word, '\'');
  const auto [option, given] = cut(word, '=');
  const std::string value{given.value_or("")};
  ResourceRequest& size = request.resources;
  const std::map<std::string_view, std::function<void()>> actions{
      {"--job-name", [&] { request.name = value; }},
      {"--partition", [&] { request.partitions = {value}; }},
      {"--account", [&] { request.account = value; }},
      {"--qos", [&] { request.qos = value; }},
      {"--nodes", [&] { size.min_nodes = size.max_nodes = parse_u32(value); }},
      {"--ntasks", [&] { size.tasks = parse_u32(value); }},
      {"--cpus-per-task", [&] { size.cpus_per_task = parse_u32(value); }},
      {"--mem", [&] { size.memory = {.mib = parse_size_mib(value).value()}; }},
      {"--time", [&] { request.time_limit = parse_time_limit(value).value(); }},
      {"--gres",
       [&] { size.gpus = {.count = 1, .model = value == "gpu:1" ? "" : std::string(split(value, ':')[1])}; }},
      {"--constraint", [&] { size.constraint = value; }},
      {"--licenses", [&] { request.licences = value; }},
      {"--exclusive", [&] { size.exclusive = true; }},
      {"--array", [&] { request.array = {IndexSet::range(1, *parse_u32(*cut(value, '-').second))}; }},
      {"--requeue", [] {}},
      {"--open-mode", [] {}},
      {"--signal", [] {}},
      {"--pty", [] {}}};
  actions.at(option)();
}

JobRequest request_of(const guide::Guide& made, const std::string& command) {
  JobRequest request{.name = "job", .work_dir = "/"};
  for (const std::string_view line : split(made.script, '\n')) {
    if (command.starts_with("sbatch") && line.starts_with("#SBATCH "))
      apply_option(request, std::string(split(line, ' ')[1]));
  }
  for (const std::string_view word : split(command, ' ')) {
    if (word.starts_with("--")) apply_option(request, std::string(word));
  }
  return request;
}

bool is_for(const guide::Example& example, const std::string& account) {
  return example.accounts.empty() || std::ranges::count(example.accounts, account) > 0;
}

bool is_admitted(const Site& site, UserId owner, JobRequest request) {
  core::Core core{{site}, Calendar::utc(), {}, JobId{1}};
  return core.submit(kDawn, {owner}, std::move(request)).has_value();
}

// So that a plain script often would not do.
void tighten(Site& site, Dice& dice) {
  for (Partition& each : site.partitions) {
    if (dice.one_in(3)) each.max_time = Minutes{dice.from(1, 12)};
    if (dice.one_in(4)) each.min_nodes = 2;
    if (dice.one_in(4)) each.max_memory_per_node_mib = dice.from(10, 900);
    if (dice.one_in(5)) each.exclusive = true;
    if (dice.one_in(4)) each.allow_accounts = {dice.of({"a", "b"})};
    if (dice.one_in(4)) each.allow_qos = {dice.of({"normal", "low"})};
    if (dice.one_in(6)) each.state = PartitionState::inactive;
  }
  for (Account& each : site.accounts) {
    Entitlement& given = each.entitlement;
    if (dice.one_in(5)) given.qos = {dice.of({"normal", "low"})};
    if (dice.one_in(5)) given.limits.time = Minutes{dice.from(1, 12)};
    if (dice.one_in(5)) set_count(given.limits.per_job, {Kind::memory}, dice.from(2, 2000));
    if (dice.one_in(12)) given.limits.per_user.submitted_jobs = 0;
  }
}

bool can_submit_anything(const Site& site, UserId owner, Dice& dice) {
  for (int trial = 0; trial < 60; ++trial) {
    Ask ask =
        trial % 2 == 0 ? any_job(dice) : job().in(dice.of({"all", "some"})).qos(dice.of({"normal", "low"}));
    if (trial % 2 == 1) ask.minutes(1).memory(1).nodes(dice.from(1, 2));
    if (is_admitted(site, owner, ask.request)) return true;
  }
  return false;
}

TEST(Script, IsAdmittedWheneverAnythingIsAndSoIsEachExample) {
  std::size_t examples = 0;
  std::size_t shut_out = 0;
  for_each_seed([&](unsigned seed) {
    Dice dice{seed};
    for (int round = 0; round < 8; ++round) {
      Site site = any_site(dice, dice.one_in(2));
      site.file = "site.toml";
      for (Account& each : site.accounts) each.line = 1;
      if (round > 0) tighten(site, dice);
      const guide::Guide made = guide_of(site);
      SCOPED_TRACE(text_of(made));
      // The first user owns a reservation, and so is not an ordinary one.
      for (const auto& [owner, account] : {std::pair{user(2), "a"}, {user(1), "b"}}) {
        bool has_script = false;
        for (const guide::Example& each : made.examples) {
          if (!is_for(each, account)) continue;
          EXPECT_TRUE(is_admitted(site, owner, request_of(made, each.command)))
              << account << ": " << each.command;
          has_script = has_script || has(made.script, each.command) || each.command == "sbatch job.sh";
          ++examples;
        }
        EXPECT_TRUE(has_script || !can_submit_anything(site, owner, dice)) << account;
        shut_out += has_script ? 0 : 1;
      }
    }
  });
  EXPECT_GT(examples, 0U);
  EXPECT_GT(shut_out, 0U);
}

constexpr const char* kTwoNodes = R"(
[[nodes]]
names = "n[1-2]"
cores = 4
memory = "8 GB"
)";

TEST(Script, ShrinksToTinyNodesAndShortLimits) {
  const auto made = guide_of(site_from(R"(
nodes = [{ names = "n1", cores = 1, memory = "100 MB" }]
partitions.main = { nodes = "all", max_time = "3 min" })"));
  EXPECT_TRUE(has(made.script, "--mem=64M") && has(made.script, "--time=00:02:00")) << made.script;
  EXPECT_FALSE(has(text_of(made), "--cpus-per-task=4"));
  EXPECT_FALSE(has(text_of(made), "--nodes=2"));
}

TEST(Script, AvoidsAPartitionThatStartsNothingOrIsReserved) {
  const std::string partitions = "[partitions]\nfirst.nodes = 'n1'\nsecond.nodes = 'n2'\n";
  EXPECT_TRUE(has(guide_of(site_from(kTwoNodes + partitions)).script, "--partition=first"));
  for (const char* obstacle : {"first.state = 'down'", "first.allow_groups = 'staff'",
                               "[reservations.theirs]\npartition = 'first'\ngroups = 'staff'"})
    EXPECT_TRUE(has(guide_of(site_from(kTwoNodes + partitions + obstacle)).script, "--partition=second"))
        << obstacle;
}

TEST(Script, SaysWhatTheOtherAccountsMustType) {
  const auto made = guide_of(site_from(kTwoNodes + std::string(R"(
[partitions]
staff = { nodes = "n1", allow_accounts = "staff" }
class = { nodes = "n2", allow_accounts = "class", max_time = "5 min" }
[accounts]
staff.groups = "staff"
class.groups = "class")")));
  EXPECT_TRUE(has(made.script,
                  "# For account class: sbatch --account=class --partition=class --time=00:05:00 job.sh"))
      << made.script;
}

TEST(Script, NamesTheGroupThatEveryPartitionRequires) {
  const auto made =
      guide_of(site_from(kTwoNodes + std::string("[partitions.main]\nnodes = 'all'\nallow_groups = 'hpc'")));
  EXPECT_EQ(made.examples.front().groups, std::vector<std::string>{"hpc"});
  EXPECT_TRUE(has(made.script, "# For members of group hpc:")) << made.script;
}

TEST(Script, TakesTheQosThatUsersAreGivenOneByOne) {
  const auto made = guide_of(site_from(kTwoNodes + std::string(R"(
[partitions.main]
nodes = "all"
allow_qos = "granted"
[qos.granted]
[accounts.lab]
users = [{ name = "ada", qos = ["normal", "granted"] }])")));
  EXPECT_TRUE(has(made.script, "--qos=granted")) << made.script;
  EXPECT_FALSE(has(text_of(made), "ada"));
}

TEST(Script, IsLeftOutWhereNothingWouldBeAccepted) {
  Site site = nodes(1, 4);
  site.partitions.front().state = PartitionState::inactive;
  const auto made = guide_of(site);
  EXPECT_TRUE(made.script.empty() && made.examples.empty());
  EXPECT_TRUE(has(text_of(made), "would accept no job"));
}

TEST(Script, AsksForNoMemoryWhereThatIsNotCounted) {
  Site site = nodes(2, 4);
  for (Node& each : site.nodes) each.memory_mib = 1;
  const auto made = guide_of(site, kDawn, {.engine = advice::Engine::slurm, .counts_memory = false});
  EXPECT_TRUE(has(made.script, "--time="));
  EXPECT_FALSE(has(text_of(made), "--mem"));
}

TEST(Script, FitsTheOneAccountOfThousandsThatHasLess) {
  Site site = nodes(1, 4);
  for (std::uint32_t index = 1; index <= 3000; ++index) {
    Account& added = site.accounts.emplace_back(
        Account{.name = "a" + std::to_string(index), .line = index, .parent = "root"});
    set_count(added.entitlement.limits.total.resources, {Kind::cpu}, 100 + index);
  }
  site.accounts[2500].entitlement.limits.time = 5min;
  EXPECT_TRUE(has(guide_of(site).script, "--time=00:05:00"));
}

}  // namespace
}  // namespace allot::test
