#include "cli/sacct/settings.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

#include "base/text/times.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "words/job_spelling.h"

namespace allot::cli::sacct {
namespace {

using accounting::fatal;
using accounting::refuse;
using accounting::unquoted_list;
using Checked = Result<void, Exit>;

Checked read_ids(const Arguments& arguments, Selection& selection) {
  const auto ids = accounting::parse_ids(arguments.jobs);
  if (!ids) return fatal(ids.error().message);
  selection.ids = IdList{*ids};
  return {};
}

Checked read_states(const Arguments& arguments, Selection& selection) {
  for (const std::string& word : arguments.states) {
    const auto state = parse_state(word);
    if (!state) return fatal(fmt::format("unrecognized job state value '{}'", printable(word)));
    const bool accounted = *state < SlurmState::completing || *state == SlurmState::requeued ||
                           *state == SlurmState::resizing || *state == SlurmState::revoked;
    if (!accounted) return fatal(fmt::format("job state {} is not supported / accounted", word));
    selection.states.push_back(*state);
  }
  return {};
}

Checked read_owners(const Arguments& arguments, Selection& selection) {
  for (const std::string& name : arguments.groups) {
    const auto group = find_group(name);
    if (!group) return refuse("Invalid group id: " + printable(name));
    selection.groups.push_back(*group);
  }
  if (arguments.users == Words{"-1"}) return {};
  for (const std::string& name : arguments.users) {
    const auto user = find_user(name);
    if (!user) return refuse("Invalid user id: " + printable(name));
    selection.users.push_back(*user);
  }
  if (selection.users.empty() && selection.ids.empty() && calling_user() != UserId::root) {
    selection.users = {calling_user()};
  }
  return {};
}

Result<std::optional<Instant>, Exit> read_instant(const std::string& text, Instant now) {
  if (text.empty()) return std::nullopt;
  const auto instant = parse_instant(text, now, Lean::past);
  if (instant) return *instant;
  std::fputs(fmt::format("Invalid time specification (pos=0): {}\n", printable(text)).c_str(), stderr);
  return refuse(instant.error().message);
}

Checked read_window(const Arguments& arguments, Selection& selection, Instant now) {
  const auto since = read_instant(arguments.since, now);
  ALLOT_TRY(since);
  const auto until = read_instant(arguments.until, now);
  ALLOT_TRY(until);
  const auto window =
      complete_window({*since, *until}, !selection.ids.empty(), !selection.states.empty(), now);
  if (!window) return refuse(window.error().message);
  selection.window = *window;
  return {};
}

Checked read_count(const std::string& text, std::string_view what, std::optional<Range>& range) {
  if (text.empty()) return {};
  const auto count = parse_node_count(text);
  if (!count) {
    return refuse(fmt::format("Invalid numeric value \"{}\" for requested {} range.", printable(text), what));
  }
  range = Range{count->min, count->max};
  return {};
}

Checked read_time_limits(const Arguments& arguments, Selection& selection) {
  const std::string& least_text = arguments.least_time_limit;
  const std::string& most_text = arguments.most_time_limit;
  if (least_text.empty()) {
    if (!most_text.empty()) print_warning("--timelimit-max has no effect without --timelimit-min");
    return {};
  }
  const auto least = parse_time_limit(least_text);
  const auto most = parse_time_limit(most_text.empty() ? least_text : most_text);
  if (!least || !most) return fatal("Invalid time limit specification");
  selection.time_limit_minutes = Range{static_cast<std::uint64_t>(least->value_or(Minutes{0}).count()),
                                       static_cast<std::uint64_t>(most->value_or(Minutes::max()).count())};
  return {};
}

Checked read_nodes(const Arguments& arguments, Selection& selection) {
  if (arguments.nodes.empty()) return {};
  auto nodes = parse_nodes(arguments.nodes);
  if (!nodes) return refuse(nodes.error().message);
  selection.nodes = std::move(*nodes);
  return {};
}

Result<Selection, Exit> read_selection(const Arguments& arguments, Instant now) {
  Selection selection = arguments.selection;
  ALLOT_TRY(read_ids(arguments, selection));
  ALLOT_TRY(read_states(arguments, selection));
  ALLOT_TRY(read_owners(arguments, selection));
  ALLOT_TRY(read_window(arguments, selection, now));
  ALLOT_TRY(read_count(arguments.node_count, "node", selection.node_count));
  ALLOT_TRY(read_count(arguments.cpu_count, "cpu", selection.cpu_count));
  ALLOT_TRY(read_time_limits(arguments, selection));
  ALLOT_TRY(read_nodes(arguments, selection));
  return selection;
}

Words format_of(const Arguments& arguments) {
  std::string list = join(arguments.format, ",");
  if (arguments.brief) list.append(",").append(kBriefFormat);
  if (arguments.long_format) list.append(",").append(kLongFormat);
  if (const char* variable = std::getenv("SACCT_FORMAT"); list.empty() && variable != nullptr)
    list = variable;
  const Words format = unquoted_list(list);
  return format.empty() ? unquoted_list(kDefaultFormat) : format;
}

Result<Fields, Exit> read_fields(const Arguments& arguments) {
  if (arguments.long_format && !arguments.format.empty()) {
    return fatal("Options -o(--format) and -l(--long) are mutually exclusive. Please remove one and retry.");
  }
  const Words format = format_of(arguments);
  for (const std::string_view stem : {"Alloc", "Req"}) {
    const auto is_removed = [&](const std::string& word) {
      return starts_with_ignoring_case(word, fmt::format("{}GRES", stem));
    };
    if (std::any_of(format.begin(), format.end(), is_removed)) {
      return fatal(fmt::format("{0}GRES has been removed, please use {0}TRES", stem));
    }
  }
  auto fields = fields_named(format);
  if (fields) return std::move(*fields);
  const auto refused = refuse(fields.error().message);
  print_warning("sacct --helpformat lists the fields");
  return refused;
}

Result<accounting::UnitChoice, Exit> read_units(const Arguments& arguments) {
  accounting::UnitChoice units{.convert = arguments.convert_units};
  if (!arguments.units) return units;
  units.fixed = accounting::parse_unit(*arguments.units);
  if (units.fixed) return units;
  print_error(
      fmt::format("Invalid unit type '{:.1}'. Possible options are 'KMGTP'", printable(*arguments.units)));
  return fatal("Invalid unit type");
}

Result<Output, Exit> read_output(const Arguments& arguments) {
  if (!arguments.batch_script && (!arguments.environment || arguments.json)) return Output::table;
  if (arguments.batch_script && arguments.environment) {
    return fatal("Options --batch-script and --env-vars are mutually exclusive");
  }
  if (arguments.jobs.empty()) {
    return fatal(
        fmt::format("When requesting job {} you must also request specific jobs with the '-j' option.",
                    arguments.batch_script ? "scripts" : "environment"));
  }
  return arguments.batch_script ? Output::batch_script : Output::environment;
}

}  // namespace

Result<Settings, Exit> settings_from(const Arguments& arguments, Instant now) {
  auto selection = read_selection(arguments, now);
  ALLOT_TRY(selection);
  const auto output = read_output(arguments);
  ALLOT_TRY(output);
  const auto units = read_units(arguments);
  ALLOT_TRY(units);
  auto fields = read_fields(arguments);
  ALLOT_TRY(fields);
  Listing listing{.now = now, .units = *units};
  if (arguments.truncate) listing.truncate_to = selection->window;
  if (*output != Output::table) selection->with_steps = false;
  return Settings{std::move(*selection), *output, arguments.style, std::move(*fields), listing};
}

}  // namespace allot::cli::sacct
