#include "cli/sreport/question.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/accounting/days.h"
#include "cli/common/console.h"
#include "cli/manual/catalogue.h"
#include "cli/sreport/layout.h"

namespace allot::cli::sreport {
namespace {

using accounting::allows;
using accounting::midnight_before;
using Checked = Result<void, Exit>;

constexpr std::string_view kReports =
    "cluster Utilization, cluster AccountUtilizationByUser, cluster UserUtilizationByAccount and user Top";

constexpr std::string_view kNotes =
    "Reports:\n"
    "  cluster Utilization               how much of the cluster was allocated, down and idle\n"
    "  cluster AccountUtilizationByUser  each account's use, and its users'; `tree` indents them\n"
    "  cluster UserUtilizationByAccount  each user's use of each account, the greatest first\n"
    "  user Top                          the first ten of those; see `topcount=N` and `group`\n"
    "Conditions: start=TIME end=TIME accounts=NAMES users=NAMES format=FIELDS\n"
    "The period is yesterday unless given. For today so far, write start=today.\n";

// In the order in which abbreviations are tried.
constexpr auto kTimeFormats = std::to_array<std::pair<std::string_view, TimeFormat>>({
    {"Seconds", {"Seconds", Seconds{1}}},
    {"Minutes", {"Minutes", Minutes{1}}},
    {"Hours", {"Hours", Minutes{60}}},
    {"Percent", {"Percentage of Total", std::nullopt, true}},
    {"SecPer", {"Seconds/Percentage of Total", Seconds{1}, true}},
    {"MinPer", {"Minutes/Percentage of Total", Minutes{1}, true}},
    {"HourPer", {"Hours/Percentage of Total", Minutes{60}, true}},
});

bool abbreviates(std::string_view word, std::string_view name, std::size_t least = 1) {
  return word.size() >= least && starts_with_ignoring_case(name, word);
}

// Slurm's line, and then what to do.
tl::unexpected<Exit> complain(std::string_view line, std::string_view advice) {
  print_bare_error(printable(line));
  return accounting::refuse(advice);
}

OptionAction chooses_time_format(TimeFormat& chosen) {
  return [&chosen](std::string_view word) -> Result<> {
    for (const auto& [name, format] : kTimeFormats) {
      if (!abbreviates(word, name)) continue;
      chosen = format;
      return {};
    }
    return fail(fmt::format(
        "unknown time format {}; choose from seconds, minutes, hours, percent, secper, minper and hourper",
        printable(word)));
  };
}

Checked read_resources(const Words& names, Question& question) {
  if (names.empty()) return {};
  question.resources_given = true;
  question.all_resources = allows(names, "all");
  if (question.all_resources) return {};
  question.resources.clear();
  for (const std::string& name : names) {
    if (const auto resource = parse_tres_name(name)) {
      question.resources.push_back(*resource);
    } else if (allows({"energy", "fs/disk", "vmem", "pages"}, name)) {
      print_warning(name + " is not counted, and is left out");
    } else {
      return complain("sreport: fatal: No valid TRES given",
                      fmt::format("there is no \"{}\"; choose from cpu, mem, node, billing, gres/gpu, "
                                  "gres/gpu:MODEL, license/NAME and ALL",
                                  printable(name)));
    }
  }
  if (question.resources.empty()) return accounting::fatal("No valid TRES given");
  return {};
}

Result<Report, Exit> read_report(const Words& words) {
  const std::string advice = fmt::format("the reports are {}", kReports);
  if (words.empty()) return accounting::refuse("name a report, since there is no prompt; " + advice);
  const std::string& topic = words.front();
  if (abbreviates(topic, "job") || abbreviates(topic, "reservation", 2)) {
    return accounting::refuse("reports on jobs and reservations are not supported yet; " + advice);
  }
  const bool of_users = abbreviates(topic, "user");
  if (!of_users && !abbreviates(topic, "cluster", 2)) return complain("invalid keyword: " + topic, advice);
  if (words.size() == 1) return complain("too few arguments for keyword:" + topic, advice);
  const std::string name = to_lower(words[1]);
  if (of_users) {
    if (abbreviates(name, "TopUsage") || abbreviates(name, "TopUsers")) return Report::top_users;
  } else {
    if (abbreviates(name, "Utilization", 2) || name == "utilisation") return Report::utilization;
    if (abbreviates(name, "AccountUtilizationByUser") || name == "au") return Report::accounts_by_user;
    if (abbreviates(name, "UserUtilizationByAccount", 2) || name == "ua") return Report::users_by_account;
  }
  return complain("Not valid report " + words[1], advice);
}

struct TypedPeriod {
  std::optional<Instant> start;
  std::optional<Instant> end;
};

Checked read_instant(std::string_view text, Instant now, std::optional<Instant>& to) {
  const auto instant = parse_instant(text, now, Lean::past);
  if (!instant) {
    return complain(fmt::format("Invalid time specification (pos=0): {}", text), instant.error().message);
  }
  to = std::chrono::floor<Seconds>(*instant);
  return {};
}

Checked read_condition(std::string_view word, Instant now, TypedPeriod& period, Question& question) {
  const auto [key, value] = cut(word, '=');
  const auto add_to = [](Words& list, std::string_view text) -> Checked {
    for (std::string& each : accounting::unquoted_list(text)) list.push_back(std::move(each));
    return {};
  };
  if (!value) {
    if (equals_ignoring_case(key, "tree")) {
      question.tree = true;
    } else if (equals_ignoring_case(key, "group")) {
      question.group = true;
    } else if (!equals_ignoring_case(key, "all_clusters")) {
      return add_to(question.report == Report::utilization ? question.clusters : question.users, key);
    }
    return {};
  }
  if (abbreviates(key, "start")) return read_instant(*value, now, period.start);
  if (abbreviates(key, "end")) return read_instant(*value, now, period.end);
  if (abbreviates(key, "format")) return add_to(question.format, *value);
  if (abbreviates(key, "clusters")) return add_to(question.clusters, *value);
  if (question.report != Report::utilization) {
    if (abbreviates(key, "accounts")) return add_to(question.accounts, *value);
    if (abbreviates(key, "users")) return add_to(question.users, *value);
  }
  if (const auto count = parse_u32(*value);
      count && abbreviates(key, "topcount") && question.report == Report::top_users) {
    question.top_count = *count;
    return {};
  }
  return complain(fmt::format(" Unknown condition: {}", word),
                  "every report takes start=, end= and format=; all but Utilization take accounts= and "
                  "users=; Top takes topcount=NUMBER");
}

// Slurm's default is yesterday. A period that begins later than that lasts until now.
Checked settle_period(const TypedPeriod& typed, Instant now, Question& question) {
  const Instant midnight = midnight_before(now);
  const Instant start = typed.start.value_or(midnight_before(midnight - Seconds{1}));
  const Instant end =
      typed.end.value_or(start < midnight ? midnight : std::chrono::floor<Seconds>(now) + Seconds{1});
  if (end <= start) {
    return accounting::refuse(fmt::format(
        "the period from {} to {} is empty; give a start= that is before its end=", format_instant(start),
        format_instant(end)));
  }
  question.period = {start, end};
  question.period_given = typed.start || typed.end;
  return {};
}

CommandLine command_line(Question& to, Words& resources) {
  CommandLine line{
      .synopsis = "[OPTIONS] REPORT [CONDITIONS]",
      .summary = "Adds up what jobs were allocated in a period.",
      .options =
          {
              {'t', "time", takes("FORMAT", "seconds minutes hours percent secper minper hourper"),
               "seconds, minutes, hours, percent, secper, minper or hourper", chooses_time_format(to.time)},
              {'T', "tres", takes("NAMES", "cpu mem node billing gres/gpu ALL"),
               "count these in place of CPUs: mem, billing, gres/gpu, ALL", accounting::adds_to(resources),
               "SREPORT_TRES"},
              {'M', "cluster", takes("NAMES"), "this cluster's name, or all",
               accounting::adds_to(to.clusters), "SREPORT_CLUSTER"},
              {'a', "all_clusters", flag(), "", is_always_so()},
              {0, "local", flag(), "", is_always_so()},
              {0, "federation", flag(), "", has_no_effect("--federation")},
              {'Q', "quiet", flag(), "", has_no_effect("--quiet")},
              {'v', "verbose", flag(), "", has_no_effect("--verbose")},
          },
      .notes = kNotes,
      .short_help = 'h'};
  for (Option& option : style_options(to.style)) line.options.push_back(std::move(option));
  return line;
}

Result<Words, Exit> read_options(int argc, char** argv, Question& to) {
  Words resources;
  const CommandLine line = command_line(to, resources);
  auto words = parse_command_line(line, argc, argv);
  ALLOT_TRY(words);
  if (!words->empty() && equals_ignoring_case(words->front(), "help")) {
    print(help_text(line));
    return tl::make_unexpected(Exit{0});
  }
  ALLOT_TRY(read_resources(resources, to));
  return words;
}

manual::Command report_word(std::string_view name, Report report) {
  using manual::key;
  manual::Command word{
      .name = std::string(name),
      .children = {key("start"), key("end"), key("format", Offer::nothing, field_names(report))}};
  if (report == Report::utilization) return word;
  word.children.insert(word.children.end(), {key("accounts", Offer::accounts), key("users", Offer::users)});
  word.children.push_back(manual::bare_setting(report == Report::accounts_by_user ? "tree" : "group"));
  if (report == Report::top_users) word.children.push_back(key("topcount"));
  return word;
}

}  // namespace

Result<Question, Exit> read_question(int argc, char** argv, Instant now) {
  Question question;
  const auto words = read_options(argc, argv, question);
  ALLOT_TRY(words);
  const auto report = read_report(*words);
  ALLOT_TRY(report);
  question.report = *report;
  TypedPeriod period;
  for (std::size_t at = 2; at < words->size(); ++at) {
    ALLOT_TRY(read_condition((*words)[at], now, period, question));
  }
  ALLOT_TRY(settle_period(period, now, question));
  const bool is_tree = question.report == Report::accounts_by_user;
  if (question.tree && !is_tree) print_warning("tree has no effect on this report");
  if (question.group && (is_tree || question.report == Report::utilization)) {
    print_warning("group has no effect on this report");
  }
  // Jobs share nodes, so their nodes add up to more than the cluster has.
  const bool against_cluster = question.report == Report::utilization || question.time.percent;
  if (against_cluster && std::ranges::count(question.resources, Resource::Kind::node, &Resource::kind) > 0) {
    return accounting::fatal(
        fmt::format("TRES node usage is no longer reported in {}.  Please use TRES CPU instead.",
                    question.report == Report::utilization ? "the Cluster Utilization report"
                                                           : "percent format reports"));
  }
  return question;
}

}  // namespace allot::cli::sreport

namespace allot::cli {

manual::Command describe_sreport() {
  using namespace sreport;
  Question question;
  Words resources;
  manual::Command command = manual::describe(command_line(question, resources));
  command.children = {{.name = "cluster",
                       .children = {report_word("Utilization", Report::utilization),
                                    report_word("AccountUtilizationByUser", Report::accounts_by_user),
                                    report_word("UserUtilizationByAccount", Report::users_by_account)}},
                      {.name = "user", .children = {report_word("Top", Report::top_users)}}};
  command.tables = {{"cluster-fields", manual::terms_of(field_names(Report::utilization))},
                    {"user-fields", manual::terms_of(field_names(Report::top_users))}};
  return command;
}

}  // namespace allot::cli
