// sshare: the shares and the usage of accounts and their users.
#include <algorithm>
#include <map>

#include "base/text/strings.h"
#include "cli/accounting/arguments.h"
#include "cli/accounting/indentation.h"
#include "cli/commands.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/client.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/listing/job_facts.h"
#include "cli/manual/catalogue.h"
#include "cli/sshare/fields.h"
#include "words/slurm_words.h"

namespace allot::cli {
namespace sshare {
namespace {

using Fields = std::vector<accounting::Field<Line>>;

struct Settings {
  accounting::TableStyle style;
  accounting::Words accounts;
  accounting::Words users;  // empty for all
  accounting::Words format;
  std::optional<std::string> clusters;
  bool all_users = false;
  bool users_only = false;
  bool long_form = false;
  bool with_partition = false;
  bool list_fields = false;
};

CommandLine command_line(Settings& settings) {
  using accounting::adds_to;
  CommandLine line{
      .synopsis = "[OPTIONS]",
      .summary = "Lists the shares and the usage of each account, and your own within them.",
      .options = {
          {'A', "accounts", takes("NAMES", Offer::accounts), "only these accounts",
           adds_to(settings.accounts)},
          {'a', "all", flag(), "show every user", sets(settings.all_users)},
          {'u', "users", takes("USERS", Offer::users), "show these users", adds_to(settings.users)},
          {'U', "Users", flag(), "leave out the accounts' own rows", sets(settings.users_only)},
          {'l', "long", flag(), "show more columns", sets(settings.long_form)},
          {'m', "partition", flag(), "add the column Partition, which is empty",
           sets(settings.with_partition)},
          {'o', "format", takes("FIELDS", Offer::fields), "columns: NAME[%WIDTH],...",
           adds_to(settings.format)},
          {'e', "helpformat", flag(), "list the fields", sets(settings.list_fields)},
          {'M', "clusters", takes("NAMES"), "this cluster's name, or all", stores(settings.clusters)},
          {'h', nullptr, flag(), "", sets(settings.style.header, false)},
          {'v', "verbose", flag(), "", has_no_effect("--verbose")},
          {0, "json", may_take("PARSER"), "", not_supported("--json", "use --parsable2")},
      }};
  for (Option& option : accounting::style_options(settings.style)) line.options.push_back(std::move(option));
  return line;
}

// As the cluster names them.
accounting::Words users_to_show(const Settings& settings) {
  if (settings.all_users) return {};
  if (settings.users.empty()) return {user_name(calling_user())};
  accounting::Words names;
  for (const std::string& word : settings.users) {
    const auto number = parse_u32(word);
    names.push_back(number ? user_name(UserId{*number}) : word);
  }
  return names;
}

std::vector<Line> lines_of(wire::Shares shares) {
  std::vector<Line> lines;
  std::vector<std::string> path;  // the accounts above the row
  for (ShareRow& row : shares.rows) {
    path.resize(row.depth);
    lines.push_back({std::move(row), lines.size() + 1, shares.cluster, path.empty() ? "" : path.back()});
    path.push_back(lines.back().share.account);
  }
  return lines;
}

RunMinutes run_minutes(const Job& job, Instant now) {
  const Seconds left = std::max(time_left(job, now).value_or(Seconds{0}), Seconds{0});
  const auto times_left = [&](std::uint64_t count) {
    return count * static_cast<std::uint64_t>(left.count()) / 60;
  };
  const Totals held = job_totals(job);
  return {times_left(held.cpus), times_left(held.memory_mib), times_left(held.nodes),
          times_left(job.run->billing.value_or(held.cpus)), times_left(held.gpus)};
}

Answer<void> add_running_jobs(std::vector<Line>& lines) {
  std::map<std::pair<std::string, std::string>, RunMinutes> sums;  // by account and user
  const Instant now = wall_clock();
  ALLOT_TRY(read_queue({.filter = {.states = {JobState::running}}}, [&](wire::QueueRows& part) {
    for (const wire::QueueRow& row : part.rows) {
      const std::string& account = row.job.request().account;
      sums[{account.empty() ? std::string(kRootAccount) : to_lower(account), user_name(row.job.user())}] +=
          run_minutes(row.job, now);
    }
  }));
  // From the bottom up, so that an account has all its own before it passes them on.
  for (std::size_t i = lines.size(); i-- > 0;) {
    Line& line = lines[i];
    line.running = sums[{line.share.account, line.share.user}];
    sums[{line.parent, ""}] += line.running;
  }
  return {};
}

void print_lines(const Settings& settings, const Fields& fields, std::vector<Line>& lines) {
  const accounting::Words users = users_to_show(settings);
  accounting::Indentation indentation;
  print(header_text(settings.style, columns_of(fields)));
  for (Line& line : lines) {
    const ShareRow& row = line.share;
    if (!accounting::allows(settings.accounts, row.account)) continue;
    if (row.user.empty() ? settings.users_only : !accounting::allows(users, row.user)) continue;
    line.indented_account = row.user.empty() ? indentation.of_account(row.account, line.parent)
                                             : indentation.of_member(row.account);
    print(row_text(settings.style, fields, line));
  }
}

int list_shares(const Settings& settings, const Fields& fields) {
  auto shares = ask<wire::Shares>(wire::call::QueryShares{});
  if (!shares) return report(Error{slurm_message(shares.error())});
  if (settings.clusters) {
    if (!check_clusters(*settings.clusters, shares->cluster)) return 1;
    print("CLUSTER: " + shares->cluster + '\n');
  }
  std::vector<Line> lines = lines_of(std::move(*shares));
  const auto needs_jobs = [](const auto& field) { return field.column.title == kRunMinutesTitle; };
  if (std::any_of(fields.begin(), fields.end(), needs_jobs)) {
    if (const auto added = add_running_jobs(lines); !added)
      return report(Error{slurm_message(added.error())});
  }
  print_lines(settings, fields, lines);
  return 0;
}

}  // namespace
}  // namespace sshare

int sshare_main(int argc, char** argv) {
  using namespace sshare;
  Settings settings;
  const auto operands = parse_command_line(command_line(settings), argc, argv);
  if (!operands) return operands.error().status;
  if (!operands->empty()) {
    return report(Error{"unexpected argument '" + printable(operands->front()) +
                        "'; name users with -u, accounts with -A"});
  }
  if (settings.list_fields) {
    print(accounting::titles_text(columns_of(all_fields()), 17));
    return 0;
  }
  if (settings.format.empty()) settings.format = default_format(settings.long_form, settings.with_partition);
  const auto items = accounting::parse_format(settings.format);
  if (!items) return report(items.error());
  const auto fields = choose_fields(all_fields(), *items);
  return fields ? list_shares(settings, *fields) : report(fields.error());
}

manual::Command describe_sshare() {
  sshare::Settings settings;
  manual::Command command = manual::describe(sshare::command_line(settings));
  command.tables[manual::kFields] = manual::titles_of(sshare::all_fields());
  return command;
}

}  // namespace allot::cli
