#include "cli/scontrol/site/reservation_settings.h"

#include <fmt/core.h>

#include <array>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/scontrol/vocabulary.h"
#include "words/job_spelling.h"

namespace allot::cli::scontrol {
namespace {

using Edit = ReservationEdit;

// A reader's Error says what is wrong with the text.
struct Value {
  std::string_view text;
  Instant now;
};

template <auto kMember>
Result<> read_instant(Value value, Edit& edit) {
  const auto time = parse_instant(value.text, value.now, Lean::future);
  ALLOT_TRY(time);
  edit.*kMember = std::chrono::floor<Seconds>(*time);
  return {};
}

Result<> read_duration(Value value, Edit& edit) {
  const bool shortens = value.text.starts_with('-');
  const bool relative = shortens || value.text.starts_with('+');
  const auto amount = parse_span(value.text.substr(relative ? 1 : 0));
  ALLOT_TRY(amount);
  if (relative && !*amount)
    return fail("give the time to add or take away, such as Duration+=30 for 30 minutes");
  edit.duration = {shortens ? -**amount : *amount, relative};
  return {};
}

// The second would silently replace the first.
tl::unexpected<Error> given_twice() { return fail("it is given twice; give one list, such as a,b or +a,-b"); }

Result<> read_nodes(Value value, Edit& edit) {
  if (edit.nodes || edit.all_nodes) return given_twice();
  edit.all_nodes = equals_ignoring_case(value.text, "ALL");
  if (edit.all_nodes) return {};
  auto nodes = parse_node_edit(value.text);
  ALLOT_TRY(nodes);
  if (nodes->added.empty() && nodes->removed.empty()) return fail("name some nodes, or give NodeCnt");
  edit.nodes = std::move(*nodes);
  return {};
}

Result<> read_node_count(Value value, Edit& edit) {
  edit.node_count = parse_count(value.text);
  return edit.node_count > 0U ? Result<>{} : fail("give a whole number above 0");
}

Result<> read_partition(Value value, Edit& edit) {
  edit.partition = std::string(value.text);
  return {};
}

template <auto kMember>
Result<> read_names(Value value, Edit& edit) {
  if (edit.*kMember) return given_twice();
  edit.*kMember = parse_list_edit(value.text);
  return {};
}

struct Flag {
  Keyword keyword;
  bool Reservation::* member = nullptr;
  Repeat repeat = Repeat::never;  // with neither, it is a flag that always holds in allot
};

constexpr auto kFlags = std::to_array<Flag>({
    {{"MAINTENANCE", 3}, &Reservation::maintenance},
    {{"MAGNETIC", 3}, &Reservation::automatic},
    {{"IGNORE_JOBS"}, &Reservation::ignore_jobs},
    {{"OVERLAP"}, &Reservation::overlap},
    {{"DAILY"}, nullptr, Repeat::daily},
    {{"WEEKDAY", 5}, nullptr, Repeat::weekday},
    {{"WEEKEND", 5}, nullptr, Repeat::weekend},
    {{"WEEKLY", 5}, nullptr, Repeat::weekly},
    {{"SPEC_NODES", 4}},
    {{"STATIC_ALLOC", 2}},
});

Result<> read_flag(std::string_view word, bool on, Edit& edit) {
  const Flag* flag = find_keyword(kFlags, word);
  if (flag == nullptr) {
    return fail(
        fmt::format("allot has no flag {}; it has MAINT, IGNORE_JOBS, OVERLAP, MAGNETIC, DAILY, WEEKDAY, "
                    "WEEKEND and WEEKLY",
                    printable(word)));
  }
  if (flag->member != nullptr) {
    edit.flags.emplace_back(flag->member, on);
  } else if (flag->repeat == Repeat::never) {
    if (!on) return fail("a reservation always keeps the nodes that it was given");
  } else if (!on) {
    edit.dropped_repeats.push_back(flag->repeat);
  } else {
    if (edit.repeat && edit.repeat != flag->repeat)
      return fail("give one of DAILY, WEEKDAY, WEEKEND and WEEKLY");
    edit.repeat = flag->repeat;
  }
  return {};
}

// As in Slurm, "Flags=" adds to those that are set.
Result<> read_flags(Value value, Edit& edit) {
  const ListEdit words = parse_list_edit(value.text);
  for (const std::string& word : words.added) ALLOT_TRY(read_flag(word, true, edit));
  for (const std::string& word : words.removed) ALLOT_TRY(read_flag(word, false, edit));
  return {};
}

struct Key {
  Keyword keyword;
  Result<> (*read)(Value, Edit&) = nullptr;    // null for one of Slurm's that allot lacks
  std::string_view complaint = "Invalid {0}";  // of the setting {0} or its value {1}; or why allot lacks it
};

constexpr std::string_view kWholeNodes = "allot reserves whole nodes only; give Nodes or NodeCnt";

constexpr auto kKeys = std::to_array<Key>({
    {{"Accounts"}, read_names<&Edit::accounts>},
    {{"Duration"}, read_duration, "Invalid duration {0}"},
    {{"EndTime"}, read_instant<&Edit::end>, "Invalid end time {0}"},
    {{"Flags", 2}, read_flags, "Error parsing flags {1}"},
    {{"Groups"}, read_names<&Edit::groups>},
    {{"NodeCnt", 5}, read_node_count, "Invalid node count {1}"},
    {{"NodeCount", 6}, read_node_count, "Invalid node count {1}"},
    {{"Nodes", 5}, read_nodes},
    {{"PartitionName"}, read_partition},
    {{"StartTime", 2}, read_instant<&Edit::start>, "Invalid start time {0}"},
    {{"Users"}, read_names<&Edit::users>},
    {{"BurstBuffer"}, nullptr, kWholeNodes},
    {{"CoreCnt", 5}, nullptr, kWholeNodes},
    {{"CoreCount", 6}, nullptr, kWholeNodes},
    {{"CPUCnt", 4}, nullptr, kWholeNodes},
    {{"Licenses"}, nullptr, kWholeNodes},
    {{"TRES"}, nullptr, kWholeNodes},
    {{"Watts"}, nullptr, kWholeNodes},
    {{"Features", 2}, nullptr, "name the nodes; sinfo -N -o '%N %f' lists their features"},
    {{"MaxStartDelay", 2},
     nullptr,
     "other jobs run on reserved nodes only if they end before the reservation"},
    {{"Skip", 2}, nullptr, "give the StartTime of the next occurrence that is to hold"},
});

// Slurm's complaint, to which it adds that nothing was done, and allot's advice.
struct Objection {
  std::string complaint;
  std::string advice;
};

std::optional<Objection> apply_setting(const Setting& setting, Instant now, Edit& edit) {
  const Key* key = find_keyword(kKeys, setting.key);
  if (key == nullptr) return Objection{"Unknown parameter " + setting.text()};
  if (key->read == nullptr)
    return Objection{std::string(key->keyword.name) + " is not supported", std::string(key->complaint)};
  const auto read = key->read({setting.value, now}, edit);
  if (read) return std::nullopt;
  return Objection{fmt::format(fmt::runtime(key->complaint), setting.text(), printable(setting.value)),
                   read.error().message};
}

bool adds(const std::optional<ListEdit>& list) { return list && !list->added.empty(); }
bool removes(const std::optional<ListEdit>& list) { return list && !list->removed.empty(); }

std::optional<Objection> find_omission(const Edit& edit) {
  if (!edit.start) return Objection{"A start time must be given"};
  if (!edit.end && (!edit.duration || edit.duration->relative))
    return Objection{"An end time or duration must be given"};
  if (!edit.all_nodes && !adds(edit.nodes) && !edit.node_count && edit.partition.value_or("").empty())
    return Objection{"CoreCnt, Nodes, NodeCnt, BurstBuffer, Licenses or Watts must be specified"};
  if (removes(edit.users) || removes(edit.groups) || removes(edit.accounts))
    return Objection{"Denying access is not supported", "name the Users, Groups or Accounts that may use it"};
  if (!adds(edit.users) && !adds(edit.groups) && !adds(edit.accounts))
    return Objection{"Either Users/Groups and/or Accounts must be specified"};
  return std::nullopt;
}

std::optional<Objection> find_conflict(const Edit& edit) {
  if (edit.end && edit.duration) {
    const auto [amount, relative] = *edit.duration;
    if (!edit.start || relative || !amount || *edit.start + *amount != *edit.end)
      return Objection{"StartTime + Duration does not equal EndTime"};
  }
  if (edit.start && edit.end && *edit.start > *edit.end)
    return Objection{"Start time cannot be after end time"};
  const bool counts_its_nodes =
      edit.nodes && edit.nodes->replaces && edit.nodes->added.size() == edit.node_count;
  if (edit.node_count && (edit.nodes || edit.all_nodes) && !counts_its_nodes)
    return Objection{"NodeCnt does not equal the number of Nodes", "give one of the two"};
  return std::nullopt;
}

}  // namespace

Result<ReservationEdit> read_reservation_settings(const Settings& settings, Occasion occasion, Instant now) {
  const auto refuse = [&](const Objection& objection) {
    return fail(fmt::format("{}.  No reservation {}.\n{}", objection.complaint,
                            occasion == Occasion::creation ? "created" : "update", objection.advice));
  };
  Edit edit;
  for (const Setting& setting : settings) {
    if (const auto objection = apply_setting(setting, now, edit)) return refuse(*objection);
  }
  if (const auto omission = occasion == Occasion::creation ? find_omission(edit) : std::nullopt)
    return refuse(*omission);
  if (const auto conflict = find_conflict(edit)) return refuse(*conflict);
  return edit;
}

std::string_view flag_name(Repeat repeat) {
  if (repeat == Repeat::never) return "";
  return std::find_if(kFlags.begin(), kFlags.end(), [&](const Flag& flag) { return flag.repeat == repeat; })
      ->keyword.name;
}

manual::Names reservation_keys() { return manual::names_of(kKeys, kNameOfKeyword, &Key::read); }

manual::Names reservation_flags() { return manual::names_of(kFlags, kNameOfKeyword); }

}  // namespace allot::cli::scontrol
