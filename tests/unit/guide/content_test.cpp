// What a guide says, what it keeps to itself, and its size.
#include "base/text/strings.h"
#include "reading.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;

std::string plain_site() {
  return R"(
time_zone = "America/New_York"
[[nodes]]
names = "n[1-4]"
cores = 4
memory = "8 GB"
[partitions.main]
nodes = "all"
)";
}

Instant utc(std::chrono::year_month_day day, std::chrono::hours hour = 0h) {
  return std::chrono::sys_days{day} + hour;
}

std::vector<std::string> titles_of(const guide::Guide& made) {
  std::vector<std::string> titles;
  titles.reserve(made.document.sections.size());
  for (const guide::Section& each : made.document.sections) titles.push_back(each.title);
  return titles;
}

TEST(Guide, LeavesOutWhatASiteLacks) {
  EXPECT_EQ(join(titles_of(guide_of(nodes(1, 4))), "; "),
            "Quick reference; Hardware; Partitions; Time, memory and other limits; Waiting; Running "
            "programs; Help");
}

TEST(Guide, HasNothingThatIsOver) {
  const Site site = site_from(plain_site() + R"(
[reservations.shutdown]
maintenance = true
nodes = "all"
start = 2030-07-01T12:00:00Z
duration = "2h"
[accounts.lab]
groups = ["staff", { name = "summer", until = 2030-06-30 }]
[problems.old]
text = "a passing fault"
cause = "A bad kernel."
remedy = "Submit again."
until = 2030-06-30
[network]
cluster = "10.0.0.0/8"
exception_ranges = "198.51.100.0/24"
exceptions.trial = { reason = "A trial", contact = "it@example.org", address = "198.51.100.7", ports = 80, protocols = "tcp", until = 2030-06-30 }
)");
  const std::string before = text_of(guide_of(site, utc(2030y / 6 / 1)));
  const std::string during = text_of(guide_of(site, utc(2030y / 7 / 1, 13h)));
  const std::string after = text_of(guide_of(site, utc(2030y / 7 / 1, 14h)));
  EXPECT_TRUE(has(before, "from Monday 2030-07-01 at 08:00 until Monday 2030-07-01 at 10:00")) << before;
  EXPECT_TRUE(has(during, "all nodes: until Monday 2030-07-01 at 10:00")) << during;
  for (const char* part :
       {"aintenance", "summer (until the end of 2030-06-30)", "a passing fault", "198.51.100.7"}) {
    EXPECT_TRUE(has(before, part)) << part;
    EXPECT_FALSE(has(after, part)) << part;
  }
}

TEST(Guide, KeepsToItselfWhatIsNotForAll) {
  const auto made = guide_of(site_from("administrators = 'hush-admin'" + plain_site() + R"(
[variables]
LICENCE_TOKEN = "hush-token"
SLURM_URL = "https://me:hush-password@example.org"
OMP_PROC_BIND = "close"
[accounts.lab]
users = ["hush-member", { name = "hush-guest", max_time = "4321 min" }]
[users]
hush-excepted.exception = { max_time = "77d" }
hush-blocked.blocked = "hush-reason"
[reservations.hush-reserved]
nodes = "n1"
users = "hush-owner"
[upkeep]
prolog = "/hush/prolog"
[power]
off = "/hush/off"
on = "/hush/on"
[mail]
sendmail = "/hush/sendmail"
[private_tmp]
folder = "/hush/tmp"
[ssh]
exempt_users = "hush-exempt"
[modules]
common = "/hush/modules"
[network]
cluster = "10.0.0.0/8"
exception_ranges = "198.51.100.0/24"
exceptions.flexlm = { reason = "Licences", contact = "hush@example.org", address = "198.51.100.7", ports = 80, protocols = "tcp", until = 2090-06-30 }
)"));
  const std::string text = text_of(made);
  for (const char* part : {"hush", "77 days", "72 hours"}) EXPECT_FALSE(has(text, part)) << part << text;
  for (const char* part : {"LICENCE_TOKEN", "OMP_PROC_BIND=close", "Only certain users can use n1", "flexlm"})
    EXPECT_TRUE(has(text, part)) << part << text;
}

TEST(Guide, WorksOutTheGapsBetweenOwnersHours) {
  const auto with_hours = [](const std::string& hours) {
    return text_of(guide_of(site_from(
        plain_site() + "[reservations.owners]\nnodes = 'n1'\ngroups = 'lab'\nweekly = '" + hours + "'")));
  };
  EXPECT_TRUE(has(with_hours("daily 22:00-06:00"), "every day, 22:00 to 06:00 the next day"));
  EXPECT_TRUE(has(with_hours("daily 22:00-06:00"), "in under 16 hours."));
  EXPECT_TRUE(has(with_hours("Sat, Sun"), "Saturday and Sunday, all day"));
  EXPECT_TRUE(has(with_hours("Sat, Sun"), "in under 120 hours."));
  EXPECT_TRUE(has(with_hours("Mon, Wed 08:00-17:30"),
                  "under 38 hours 30 minutes, or in the longest gap under 110 hours 30 minutes"));
}

TEST(Guide, TellsOfPreemptionByTier) {
  const std::string text = text_of(guide_of(site_from(plain_site() + R"(
tier = 2
[partitions.spare]
nodes = "all"
when_preempted = "cancel"
grace = "90s")")));
  EXPECT_TRUE(has(text, "A job in partition spare gives way to one in main")) << text;
  EXPECT_TRUE(has(text, "is stopped 1 minute 30 seconds later. It does not go back")) << text;
}

TEST(Guide, ThreatensNothingWhileTheGuardOnlyReports) {
  const std::string guarded =
      plain_site() + "[[nodes]]\nnames = 'head'\nrole = 'login'\ncores = 2\nmemory = '4 GB'\n[login_guard]\n";
  EXPECT_TRUE(has(text_of(guide_of(site_from(guarded))), "slowed"));
  EXPECT_FALSE(has(text_of(guide_of(site_from(guarded + "report_only = true"))), "slowed"));
}

Site varied_site(std::uint32_t scale) {
  Site site{.name = "large"};
  for (std::uint32_t index = 0; index < scale; ++index) {
    const std::string id = std::to_string(index);
    const std::string node = "host" + id + "x";
    site.nodes.push_back({.name = node,
                          .cores_per_socket = 8,
                          .memory_mib = 8000 + index,
                          .features = {"f" + id, "all"},
                          .gpus = {"g" + id}});
    site.partitions.push_back({.name = "p" + id,
                               .nodes = {node},
                               .description = "Text",
                               .tier = index,
                               .preempt_mode = PreemptMode::requeue,
                               .billing = {{{Resource::Kind::cpu}, 1.0 + index}}});
    site.qos.push_back({.name = "q" + id, .limits = {.time = Minutes{60 + index}}, .preempts = {"normal"}});
    site.accounts.push_back(
        {.name = "a" + id, .line = 1, .parent = "root", .entitlement = {.qos = {"q" + id}}});
    site.memberships.push_back({.account = "a0", .name = "group" + id, .of_group = true});
    site.licences.push_back({.name = "l" + id, .count = 1});
    site.switches.push_back({.name = "s" + id, .nodes = {node}});
    site.variables.push_back("V" + id + "=1");
    site.problems.push_back({.name = "k" + id, .cause = "Text.", .texts = {"line " + id}});
    site.reservations.push_back({.name = "r" + id,
                                 .nodes = {node},
                                 .start = kDawn + 24h,
                                 .groups = {"g"},
                                 .maintenance = index % 2 == 0});
  }
  return site;
}

TEST(Guide, StopsGrowingWithTheSite) {
  const auto made = guide_of(varied_site(1000));
  const std::string text = guide::as_text(made.document, {});
  EXPECT_LT(text.size(), guide::as_text(guide_of(varied_site(100)).document, {}).size() * 21 / 20);
  EXPECT_TRUE(has(text, "These are 30 of 1,000."));
  guide::Document page = made.document;
  page.sections.resize(1);
  EXPECT_LE(std::ranges::count(guide::as_text(page, {}), '\n'), 60);
}

TEST(Terminal, KeepsEveryWordWithinItsWidthButWhatIsToBeCopied) {
  guide::Section section{"Title"};
  section.add(guide::say("Größere Wörter are counted by their letters, and `a short command` stays whole."));
  section.add(guide::Table{
      {"First", "Second", "Third"},
      {{guide::name("n[001-100,200-300],gpu[1-4],big[1-2]"), "some words that must wrap", "more of them"}}});
  const guide::Document document{"Guide", {}, {section}};
  const auto without_layout = [](std::string text) {
    std::erase_if(text, [](char c) { return c == ' ' || c == '\n' || c == ':' || (c >= 'A' && c <= 'Z'); });
    std::ranges::sort(text);
    return text;
  };
  const std::string wide = without_layout(guide::as_text(document, {.columns = 200}));
  for (std::size_t columns = 24; columns < 100; ++columns) {
    const std::string text = guide::as_text(document, {.columns = columns});
    for (const std::string_view line : split(text, '\n'))
      EXPECT_LE(std::ranges::count_if(line, [](char c) { return (c & 0xc0) != 0x80; }), columns) << text;
    EXPECT_TRUE(has(text, "`a short command`")) << text;
    EXPECT_TRUE(std::ranges::includes(without_layout(text), wide)) << text;
  }
}

TEST(Text, TakesItsPartsAsTheyAre) {
  const guide::Text text = guide::say("`{}` and {}", {"a{}b", "`c`\n\x1b[2J"});
  ASSERT_EQ(text.spans().size(), 2U);
  EXPECT_EQ(text.plain(), "a{}b and `c` ?[2J");
  EXPECT_EQ(guide::Text{std::string(2047, 'x') + "é" + "more"}.plain(), std::string(2047, 'x') + "...");
}

}  // namespace
}  // namespace allot::test
