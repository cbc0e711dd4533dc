// Seeded properties: a site reads the same however it is spelt, and damage gives findings and nothing worse.
#include <fmt/core.h>

#include <random>

#include "base/text/strings.h"
#include "sample.h"

namespace allot::site::test {
namespace {

struct Facts {
  std::uint32_t nodes = 0;
  std::uint32_t memory_gib = 0;
  std::uint32_t hours = 0;
  std::uint32_t grace_minutes = 0;
};

// Writes a site down, and chooses among the spellings that mean the same.
class Writer {
 public:
  explicit Writer(unsigned seed) : random_(seed) {}

  std::uint32_t pick(std::size_t choices) { return static_cast<std::uint32_t>(random_() % choices); }
  Facts invent() { return {2 + pick(40), 1 + pick(900), 1 + pick(500), 1 + pick(90)}; }

  std::string write(const Facts& facts) {
    line_end_ = any({"\n", "\r\n"});
    const std::string hosts =
        any({quoted(fmt::format("n[1-{}]", facts.nodes)), fmt::format("['n1', 'n[2-{}]']", facts.nodes)});
    std::vector<std::string> tables{
        table("[[nodes]]",
              {"names = " + hosts, "cores=4", "memory\t= " + size(facts.memory_gib), "gpus.a100 = 2"}),
        table("[partitions.main]",
              {"nodes = " + any({hosts, "'ALL'"}), "max_time = " + time(facts.hours * 60)}),
        table("[qos.low]", {"grace = " + time(facts.grace_minutes), "per_job = { nodes = 1 }"}),
        table("[qos.normal]", {"preempts = " + any({"'low'", "['LOW',]"})}),
        table("[accounts.lab]", {"qos = " + any({"'normal, low'", "['normal', 'low']"}), "users = ['ada']"}),
        table("[reservations.r]", {"nodes = 'n1'", "accounts = 'lab'", "weekly = 'Mon-Fri 08:00-20:00'",
                                   "end = 2030-03-04T08:00:00Z"}),
    };
    shuffle(tables);
    return any({"", "\xef\xbb\xbf"}) + join(tables, "");
  }

  void damage(std::string& text) {
    const std::size_t at = pick(text.size());
    switch (pick(4)) {
      case 0: text.erase(at, 1 + pick(8)); break;
      case 1: text[at] = static_cast<char>(pick(256)); break;
      case 2: text.insert(at, text.substr(pick(text.size()), pick(40))); break;
      default:
        text.insert(at,
                    any({"[", "]]", "{", "\"", "'''", "\\", ".", ",", "=", "\n", "-", "0", "é", "\\u0000"}));
    }
  }

 private:
  std::string any(const std::vector<std::string>& choices) { return choices[pick(choices.size())]; }
  std::string quoted(const std::string& text) { return any({'"' + text + '"', '\'' + text + '\''}); }

  void shuffle(std::vector<std::string>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[pick(left)]);
  }

  std::string size(std::uint32_t gib) {
    return quoted(
        any({fmt::format("{} GB", gib), fmt::format("{}g", gib), fmt::format("{} MiB", gib * 1024)}));
  }

  std::string time(std::uint32_t minutes) {
    return quoted(any({fmt::format("{} min", minutes), fmt::format("{}H {}M", minutes / 60, minutes % 60),
                       fmt::format("{}:{:02}:00", minutes / 60, minutes % 60),
                       fmt::format("{}-{:02}:{:02}", minutes / 1440, minutes / 60 % 24, minutes % 60)}));
  }

  std::string table(const std::string& heading, std::vector<std::string> lines) {
    shuffle(lines);
    std::string text = heading + line_end_;
    for (const std::string& line : lines)
      text += any({"", "  ", line_end_}) + line + any({"", " ", " # it's [so"}) + line_end_;
    return text;
  }

  std::mt19937 random_;
  std::string line_end_;
};

TEST(Random, SpellingAndOrderDoNotMatter) {
  for (unsigned seed = 1; seed <= 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Writer writer{seed};
    const Facts facts = writer.invent();
    const Site site = site_of(writer.write(facts));
    ASSERT_EQ(site.nodes.size(), facts.nodes);
    EXPECT_EQ(site.nodes.back().memory_mib, facts.memory_gib * 1024);
    EXPECT_EQ(site.partitions.at(0).nodes.size(), facts.nodes);
    EXPECT_EQ(site.partitions.at(0).max_time, std::chrono::hours{facts.hours});
    EXPECT_EQ(named(site.qos, "low")->grace, Minutes{facts.grace_minutes});
    EXPECT_EQ(site.accounts.at(0).entitlement.qos, (std::vector<std::string>{"normal", "low"}));
  }
}

// The core relies on these.
void expect_names_resolve(const Site& site) {
  const auto is_qos = [&](const std::string& name) {
    return name == kNormalQos || named(site.qos, name) != nullptr;
  };
  const auto is_node = [&](const std::string& name) { return named(site.nodes, name) != nullptr; };
  const auto all = [](const auto& list, const auto& test) {
    return std::all_of(list.begin(), list.end(), test);
  };
  EXPECT_FALSE(site.partitions.empty());
  EXPECT_TRUE(all(site.nodes, [](const Node& node) { return node.cpus() > 0 && node.memory_mib > 0; }));
  for (const Partition& partition : site.partitions) EXPECT_TRUE(all(partition.nodes, is_node));
  for (const Reservation& reservation : site.reservations) EXPECT_TRUE(all(reservation.nodes, is_node));
  for (const Qos& qos : site.qos) EXPECT_TRUE(all(qos.preempts, is_qos));
  for (const Account& account : site.accounts) EXPECT_TRUE(all(account.entitlement.qos, is_qos));
}

void expect_fit_to_show(const Finding& finding, std::string_view text) {
  const std::string lines = with_unix_line_ends(text);
  EXPECT_TRUE(finding.line >= 1 && finding.line <= std::count(lines.begin(), lines.end(), '\n') + 1);
  EXPECT_TRUE(finding.column >= 1 && !finding.message.empty() && !finding.fix.empty());
  EXPECT_EQ(printable(finding.message + finding.fix), finding.message + finding.fix);
}

TEST(Random, DamageGivesAnErrorInTheFileOrASoundSite) {
  constexpr unsigned kSeeds = 2000;
  unsigned accepted = 0;
  for (unsigned seed = 1; seed <= kSeeds && !HasFailure(); ++seed) {
    Writer writer{seed};
    std::string text = writer.write(writer.invent());
    for (std::uint32_t blows = 1 + writer.pick(3); blows > 0; --blows) writer.damage(text);
    const Reading reading = read_site(text);
    SCOPED_TRACE(fmt::format("seed {}:\n{}\n{}", seed, text, describe("f", reading.findings)));
    const auto is_error = [](const Finding& each) { return each.severity == Finding::Severity::error; };
    EXPECT_NE(reading.site.has_value(),
              std::any_of(reading.findings.begin(), reading.findings.end(), is_error));
    for (const Finding& finding : reading.findings) expect_fit_to_show(finding, text);
    if (reading.site) expect_names_resolve(*reading.site);
    accepted += reading.site ? 1 : 0;
  }
  EXPECT_TRUE(accepted > kSeeds / 100 && accepted < kSeeds / 2)
      << accepted << " is too one-sided to show much";
}

}  // namespace
}  // namespace allot::site::test
