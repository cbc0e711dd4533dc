#include "cli/sreport/layout.h"

#include <fmt/core.h>
#include <pwd.h>

#include <algorithm>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/accounts_of_host.h"

namespace allot::cli::sreport {
namespace {

using accounting::Overflow;
using Field = accounting::Field<Row>;

// In format=, a field goes by a name that may not be its title.
struct NamedField {
  std::string_view name;
  Field field;
};

// "Ada Lovelace", without the room and telephone that may follow it.
std::string full_name(UserId user) {
  const passwd* found = ::getpwuid(number(user));
  return found != nullptr && found->pw_gecos != nullptr ? std::string(cut(found->pw_gecos, ',').first) : "";
}

std::string amount_text(const TimeFormat& format, double amount, double whole) {
  std::string percent = fmt::format("{:.2f}%", whole > 0 ? 100 * amount / whole : 0);
  if (!format.unit) return percent;
  const std::string time = fmt::format("{:.0f}", amount / static_cast<double>(format.unit->count()));
  return format.percent ? fmt::format("{}({})", time, percent) : time;
}

int amount_width(const TimeFormat& format, double largest) {
  constexpr int kLeast = 8;
  constexpr int kForPercent = 9;
  const int digits = static_cast<int>(fmt::formatted_size("{:.0f}", largest));
  return std::max(kLeast, digits) + (format.unit && format.percent ? kForPercent : 0);
}

std::vector<NamedField> known_fields(const Question& question, const std::string& cluster,
                                     const std::vector<Row>& rows) {
  const auto amount = [&](std::string_view title, double Row::* member) -> Field {
    double largest = 0;
    for (const Row& row : rows) largest = std::max(largest, row.*member);
    return {{title, amount_width(question.time, largest), Overflow::kept},
            [&question, member](const Row& row) {
              const double period = overlap_seconds(question.period, question.period);
              return amount_text(question.time, row.*member,
                                 member == &Row::reported ? row.count * period : row.reported);
            }};
  };
  std::vector<NamedField> fields{
      {"Cluster", {{"Cluster", 9}, [&cluster](const Row&) { return cluster; }}},
      {"TresName", {{"TRES Name", 14}, [](const Row& row) { return tres_name(row.resource); }}},
      {"TresCount",
       {{"TRES Count", 10, Overflow::kept}, [](const Row& row) { return fmt::format("{:.0f}", row.count); }}},
  };
  fields.push_back({"CPUCount", fields.back().field});
  if (question.report == Report::utilization) {
    fields.insert(fields.end(), {
                                    {"Allocated", amount("Allocated", &Row::used)},
                                    {"Down", amount("Down", &Row::down)},
                                    {"Idle", amount("Idle", &Row::idle)},
                                    {"OverCommitted", amount("Over Comm", &Row::overcommitted)},
                                    {"Planned", amount("Planned", &Row::planned)},
                                    {"PlannedDown", amount("PLND Down", &Row::planned_down)},
                                    {"Reported", amount("Reported", &Row::reported)},
                                    {"Reserved", amount("Planned", &Row::planned)},
                                });
    return fields;
  }
  const bool indents = question.tree && question.report == Report::accounts_by_user;
  fields.insert(
      fields.end(),
      {
          {"Accounts", {{"Account", indents ? -20 : 15}, [](const Row& row) { return row.account; }}},
          {"Login", {{"Login", 9}, [](const Row& row) { return row.user ? user_name(*row.user) : ""; }}},
          {"ProperName",
           {{"Proper Name", 15}, [](const Row& row) { return row.user ? full_name(*row.user) : ""; }}},
          {"Used", amount("Used", &Row::used)},
          {"Energy",
           {{"Energy", amount_width(question.time, 0)},
            [&question](const Row&) { return amount_text(question.time, 0, 0); }}},
      });
  return fields;
}

Words default_format(const Question& question) {
  const bool named = question.resources_given;
  if (question.report == Report::utilization) {
    return comma_list(
        fmt::format("Cluster,{}Allocated,Down,PlannedDown,Idle,Planned,Reported", named ? "TresName," : ""));
  }
  return comma_list(fmt::format(
      "Cluster,{},{}",
      question.report == Report::accounts_by_user ? "Account,Login,Proper" : "Login,Proper,Account",
      named ? "TresName,Used" : "Used,Energy"));
}

Result<std::vector<Field>> chosen_fields(const std::vector<NamedField>& known, const Words& format) {
  const auto items = accounting::parse_format(format);
  ALLOT_TRY(items);
  std::vector<Field> fields;
  for (const auto& item : *items) {
    const auto found = std::ranges::find_if(
        known, [&](const NamedField& each) { return starts_with_ignoring_case(each.name, item.name); });
    if (found == known.end()) {
      Words names;
      for (const NamedField& each : known) names.emplace_back(each.name);
      return fail(
          fmt::format("Unknown field '{}'; this report has {}", printable(item.name), join(names, ", ")));
    }
    fields.push_back(found->field);
    if (item.width) fields.back().column.width = *item.width;
  }
  return fields;
}

std::string title_of(const Question& question) {
  switch (question.report) {
    case Report::utilization: return "Cluster Utilization";
    case Report::accounts_by_user: return "Cluster/Account/User Utilization";
    case Report::users_by_account: return "Cluster/User/Account Utilization";
    case Report::top_users: break;
  }
  return fmt::format("Top {} Users", question.top_count);
}

std::string banner(const Question& question) {
  const Window& period = question.period;
  const std::string length = question.report == Report::utilization
                                 ? ""
                                 : fmt::format(" ({} secs)", (period.end - period.start) / Seconds{1});
  const auto* counted = question.resources_given ? "TRES " : "CPU ";
  return fmt::format("{0:-<80}\n{1} {2} - {3}{4}\nUsage reported in {5}{6}\n{0:-<80}\n", "",
                     title_of(question), format_instant(period.start),
                     format_instant(period.end - Seconds{1}), length, question.time.unit ? counted : "",
                     question.time.title);
}

}  // namespace

Result<std::string> report_text(const Question& question, const std::string& cluster,
                                const std::vector<Row>& rows) {
  const auto fields = chosen_fields(known_fields(question, cluster, rows),
                                    question.format.empty() ? default_format(question) : question.format);
  ALLOT_TRY(fields);
  std::string text = question.style.header ? banner(question) : "";
  text += header_text(question.style, columns_of(*fields));
  for (const Row& row : rows) text += row_text(question.style, *fields, row);
  return text;
}

std::vector<std::string_view> field_names(Report report) {
  std::vector<std::string_view> names;
  for (const NamedField& known : known_fields({.report = report}, "", {})) names.push_back(known.name);
  return names;
}

}  // namespace allot::cli::sreport
