// The options that say what a job is called, when it may start, and what its processes get.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/text/signals.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/submit/table/setters.h"
#include "words/job_spelling.h"

namespace allot::cli::submit {
namespace {

std::vector<std::string> comma_list(std::string_view text) {
  const auto pieces = split(text, ',');
  return {pieces.begin(), pieces.end()};
}

Applied set_partitions(const Setting& setting) {
  auto& partitions = setting.options.job.partitions;
  partitions = comma_list(setting.value);
  if (partitions.empty()) partitions.emplace_back();  // which the cluster refuses, naming those it has
  return {};
}

Applied set_clusters(const Setting& setting) {
  setting.options.clusters = comma_list(setting.value);
  return {};
}

template <auto Member>
Applied set_instant(const Setting& setting) {
  const auto time = parse_instant(setting.value, wall_clock(), Lean::future);
  if (!time) return invalid(setting, time.error().message);
  member_of(setting.options, Member) = *time;
  return {};
}

Applied set_nice(const Setting& setting) {
  constexpr std::int64_t kMost = 2147483645;
  const auto nice =
      setting.value.empty() ? 100 : parse_i64(setting.value.substr(setting.value[0] == '+' ? 1 : 0));
  if (!nice) return invalid(setting, "--nice takes a whole number");
  if (*nice < -kMost || *nice > kMost) {
    return mistake({fmt::format("Invalid --nice value, out of range (+/- {})", kMost)}, 255);
  }
  setting.options.job.nice = static_cast<std::int32_t>(*nice);
  return {};
}

Applied set_priority(const Setting& setting) {
  if (!equals_ignoring_case(setting.value, "TOP")) return count<&JobRequest::priority, 0>(setting);
  setting.options.job.priority = std::numeric_limits<std::uint32_t>::max() - 2;
  return {};
}

Applied set_kill_on_invalid_dependency(const Setting& setting) {
  const auto choice = one_of(setting, {"yes", "no"});
  ALLOT_TRY(choice);
  setting.options.job.cancel_on_failed_dependency = *choice == 0;
  return {};
}

// "[B:]SIGNAL[@SECONDS]". Slurm's "R:" concerns reservations only.
Applied set_warning(const Setting& setting) {
  constexpr std::uint32_t kLongestLead = 65535;
  const std::string text = to_upper(setting.value);
  const auto [before, after] = cut(text, ':');
  const std::string_view flags = after ? before : "";
  const auto [name, lead_text] = cut(after.value_or(before), '@');
  const auto signal = parse_signal(name);
  const auto lead = lead_text ? parse_u32(*lead_text) : 60;
  if (signal.value_or(0) == 0 || !lead || *lead > kLongestLead ||
      flags.find_first_not_of("BR") != flags.npos) {
    return invalid(setting, fmt::format("write [B:]SIGNAL[@SECONDS] with at most {} seconds, as in B:USR1@60",
                                        kLongestLead));
  }
  const bool to_shell = flags.find('B') != flags.npos;
  if (to_shell && setting.options.program != Program::sbatch) {
    return invalid(setting, "B: names the shell of a batch script; leave it out");
  }
  setting.options.job.warning = Warning{*signal, Seconds{*lead}, to_shell};
  return {};
}

Applied add_mail_types(const Setting& setting) {
  const auto added = parse_mail_types(setting.value);
  if (!added) return invalid(setting, added.error().message);
  if (added->empty()) return {};
  std::string& types = setting.options.job.labels.mail_types;
  types = parse_mail_types(types + ',' + *added).value();
  return {};
}

// srun gives "none" and other words a meaning of its own.
template <auto Member>
Applied set_file(const Setting& setting) {
  const bool none = setting.options.program == Program::sbatch && equals_ignoring_case(setting.value, "none");
  member_of(setting.options, Member) = none ? "/dev/null" : setting.value;
  return {};
}

// Slurm looks at the first letter only, and passes it on so in SLURM_OPEN_MODE.
Applied set_open_mode(const Setting& setting) {
  const bool append = starts_with_ignoring_case(setting.value, "a");
  if (!append && !starts_with_ignoring_case(setting.value, "t")) {
    return invalid(setting, "choose from: append, truncate");
  }
  setting.options.job.files.append = append;
  setting.options.open_mode_given = true;
  return {};
}

// Splits at commas outside quotes. As in Slurm, the quotes stay.
std::vector<std::string> export_items(std::string_view text) {
  std::vector<std::string> items(1);
  char quote = 0;
  for (const char c : text) {
    if (c == ',' && quote == 0) {
      items.emplace_back();
      continue;
    }
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    }
    items.back() += c;
  }
  std::erase(items, "");
  return items;
}

Applied set_export(const Setting& setting) {
  Export exports{.items = export_items(setting.value), .text = std::string(setting.value)};
  const auto take = [&](std::string_view word) {
    return std::erase_if(exports.items, [&](const auto& item) { return equals_ignoring_case(item, word); }) >
           0;
  };
  const bool all = take("ALL");
  const bool nil = take("NIL");
  take("NONE");
  if (!all && !setting.value.empty()) exports.base = nil ? Export::Base::nothing : Export::Base::login;
  setting.options.exports = std::move(exports);
  return {};
}

struct LimitName {
  std::string_view name;
  int resource;
};
constexpr auto kLimitNames = std::to_array<LimitName>({
    {"AS", RLIMIT_AS},
    {"CORE", RLIMIT_CORE},
    {"CPU", RLIMIT_CPU},
    {"DATA", RLIMIT_DATA},
    {"FSIZE", RLIMIT_FSIZE},
    {"MEMLOCK", RLIMIT_MEMLOCK},
    {"NOFILE", RLIMIT_NOFILE},
    {"NPROC", RLIMIT_NPROC},
    {"RSS", RLIMIT_RSS},
    {"STACK", RLIMIT_STACK},
});

Applied set_propagate(const Setting& setting) {
  const std::string text = to_upper(setting.value);
  auto& chosen = setting.options.propagate;
  chosen.reset();
  if (text.empty() || text == "ALL") return {};
  chosen.emplace();
  if (text == "NONE") return {};
  for (std::string_view name : split(setting.value, ',')) {
    if (starts_with_ignoring_case(name, "RLIMIT_")) name.remove_prefix(name.find('_') + 1);
    const auto* limit = std::ranges::find(kLimitNames, to_upper(name), &LimitName::name);
    if (limit == kLimitNames.end()) {
      return mistake(
          {fmt::format("Bad rlimit name: {}", name),
           fmt::format("--propagate={} is not valid.", setting.value),
           "choose from: ALL, NONE, AS, CORE, CPU, DATA, FSIZE, MEMLOCK, NOFILE, NPROC, RSS, STACK"});
    }
    if (std::ranges::count(*chosen, limit->resource) == 0) chosen->push_back(limit->resource);
  }
  return {};
}

// "[TIMEOUT][S|L]".
Applied set_get_user_env(const Setting& setting) {
  if (setting.value.find_first_not_of("0123456789sSlL") != std::string_view::npos) {
    return invalid(setting, "--get-user-env needs no value");
  }
  setting.options.batch.get_user_env = true;
  return {};
}

constexpr Programs kWithFiles = kSbatch | kSrun;
constexpr std::string_view kMailTypes =
    "NONE ALL BEGIN END FAIL REQUEUE INVALID_DEPEND TIME_LIMIT TIME_LIMIT_50 TIME_LIMIT_80 TIME_LIMIT_90 "
    "ARRAY_TASKS";
constexpr std::string_view kConditions = "singleton after: afterany: afterok: afternotok: aftercorr:";

constexpr auto kOptions = std::to_array<OptionSpec>({
    {kAll, 'J', "job-name", takes("NAME"), tracked<&Origins::name, store<&JobRequest::name>>,
     "the job's name"},
    {kAll, 'p', "partition", takes("NAMES", Offer::partitions), set_partitions, "where it may run"},
    {kAll, 'A', "account", takes("NAME", Offer::accounts), store<&JobRequest::account>,
     "the account to charge"},
    {kAll, 'q', "qos", takes("NAME", Offer::qos), store<&JobRequest::qos>, "quality of service"},
    {kAll, 0, "reservation", takes("NAME", Offer::reservations), store<&JobRequest::reservation>,
     "the reservation to run in"},
    {kAll, 'L', "licenses", takes("LIST", Offer::licenses), store<&JobRequest::licences>,
     "licenses that it needs"},
    {kAll, 'M', "clusters", takes("NAMES"), set_clusters, "must include this cluster, or be \"all\""},
    {kAll, 0, "cluster", takes("NAMES"), set_clusters},
    {kAll, 0, "comment", takes("TEXT"), store<&JobLabels::comment>, "shown by squeue and sacct"},
    {kAll, 0, "wckey", takes("KEY"), store<&JobLabels::wckey>, "another label"},
    {kAll, 0, "mail-type", takes("TYPES", kMailTypes), add_mail_types,
     "when to send mail: BEGIN, END, FAIL, ALL, ..."},
    {kAll, 0, "mail-user", takes("ADDRESS"), store<&JobLabels::mail_user>, "where to send it, if not to you"},
    {kSbatch, 'a', "array", takes("INDEXES"), store<&Deferred::array>, "one job for each, as in 0-99:3%10"},
    {kAll, 'd', "dependency", takes("LIST", Offer::jobs, kConditions), store<&Deferred::dependency>,
     "wait for jobs, as in afterok:12"},
    {kSbatch, 0, "kill-on-invalid-dep", takes("YN", "yes no"), set_kill_on_invalid_dependency,
     "yes: cancel it if that can never be met"},
    {kAll, 'b', "begin", takes("TIME"), set_instant<&JobRequest::begin>, "start no sooner, as in now+1hour"},
    {kAll, 0, "deadline", takes("TIME"), set_instant<&JobRequest::deadline>,
     "give up unless it can end by then"},
    {kAll, 'H', "hold", flag(), set<&JobRequest::hold>, "wait for scontrol release"},
    {kAll, 0, "nice", may_take("N"), set_nice, "lower its priority, by 100 if no N is given"},
    {kAll, 0, "priority", takes("N"), set_priority, "set its priority (administrators)"},
    {kSbatch, 0, "requeue", flag(), tracked<&Origins::requeue, set<&JobRequest::requeue>>,
     "it may be run again; the site sets the default"},
    {kSbatch, 0, "no-requeue", flag(), tracked<&Origins::requeue, set<&JobRequest::requeue, false>>,
     "it may not"},
    {kAll, 0, "signal", takes("[B:]SIG[@SECS]", Offer::signals), set_warning,
     "signal it before its time limit"},
    {kAll, 'D', "chdir", takes("FOLDER", Offer::folders), store<&JobRequest::work_dir>, "the working folder"},
    {kWithFiles, 'o', "output", takes("PATTERN", Offer::files), set_file<&JobFiles::output>,
     "stdout's file, as in %x-%j.out"},
    {kWithFiles, 'e', "error", takes("PATTERN", Offer::files), set_file<&JobFiles::error>,
     "stderr's file, if another"},
    {kWithFiles, 'i', "input", takes("PATTERN", Offer::files), set_file<&JobFiles::input>, "stdin's file"},
    {kWithFiles, 0, "open-mode", takes("MODE", "append truncate"), set_open_mode,
     "append to these files, or truncate them"},
    {kWithFiles, 0, "export", takes("LIST", "ALL NONE NIL"), set_export,
     "variables: ALL, NONE or [ALL,]A,B=value"},
    {kSbatch, 0, "export-file", takes("FILE", Offer::files), store<&BatchOptions::export_file>,
     "variables, each ended by a NUL byte"},
    {kSbatch, 0, "get-user-env", may_take("MODE"), set_get_user_env, "start from a login environment"},
    {kWithFiles, 0, "propagate",
     may_take("LIMITS", "ALL NONE AS CORE CPU DATA FSIZE MEMLOCK NOFILE NPROC RSS STACK"), set_propagate,
     "which ulimits to pass on (default ALL)"},
});

}  // namespace

std::span<const OptionSpec> job_options() { return kOptions; }

}  // namespace allot::cli::submit
