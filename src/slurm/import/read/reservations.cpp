// Reservations from a file, with their times made Unix seconds.
#include <algorithm>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "site/bounds.h"
#include "site/text/moments.h"
#include "slurm/import/read/files.h"
#include "slurm/import/read/script.h"
#include "slurm/import/read/shown.h"
#include "slurm/import/read/text.h"

namespace allot::slurm {
namespace {

// scontrol takes the beginning of a key for the whole.
std::string full_key(std::string_view word) {
  for (const std::string_view key :
       {"ReservationName", "StartTime", "EndTime", "Duration", "Nodes", "NodeCnt", "Users", "Groups",
        "Accounts", "Flags", "PartitionName", "CoreCnt", "Licenses", "Features"}) {
    if (!word.empty() && starts_with_ignoring_case(key, word)) return std::string{key};
  }
  return equals_ignoring_case(word, "Name") ? "ReservationName" : std::string{word};
}

bool creates_reservation(const Command& command) {
  return equals_ignoring_case(command.words[0], "create") &&
         std::ranges::any_of(command.words,
                             [](const std::string& word) { return starts_with_ignoring_case(word, "res"); });
}

Result<Record> record_of(const Command& command, std::size_t number) {
  Record record{.origin = command.origin};
  for (const std::string& word : command.words) {
    const auto [key, value] = cut(word, '=');
    if (!value && !equals_ignoring_case(word, "create") && !starts_with_ignoring_case(word, "res"))
      return fail_at(command.origin, "'" + word.substr(0, 64) + "' is not KEY=VALUE");
    if (value && full_key(key) == "ReservationName") {
      record.name = *value;
    } else if (value) {
      record.settings.push_back({full_key(key), std::string{*value}, command.origin});
    }
  }
  if (record.name.empty()) record.name = "reservation_" + std::to_string(number);
  if (record.find("StartTime") == nullptr || record.find("EndTime Duration") == nullptr)
    return fail_at(command.origin, "a reservation needs a StartTime, and an EndTime or a Duration");
  return record;
}

Result<std::vector<Record>> read_commands(std::string_view text, const std::string& path, Records& records) {
  const auto commands = read_script(text, path, "scontrol", "create,update,delete", records);
  ALLOT_TRY(commands);
  std::vector<Record> reservations;
  for (const Command& command : *commands) {
    if (!creates_reservation(command)) {
      pass_over(command, records);
      continue;
    }
    auto record = record_of(command, reservations.size() + 1);
    ALLOT_TRY(record);
    reservations.push_back(std::move(*record));
  }
  return reservations;
}

Result<Instant> instant_of(const Setting& setting, const Calendar& calendar, Instant now) {
  if (const auto count = parse_u32(setting.value); count && setting.value.size() > 8)
    return Instant{Seconds{*count}};
  if (const auto date = site::moment(setting.value, calendar, site::DayEdge::start)) return *date;
  if (const auto other = parse_instant(setting.value, now, Lean::future)) return *other;
  return fail_at(
      setting.origin,
      setting.key + " is not a time such as 2030-03-04T08:00:00; unset SLURM_TIME_FORMAT for scontrol");
}

Result<> fix_times(Record& record, const Calendar& calendar, Instant now) {
  const auto start = instant_of(*record.find("StartTime"), calendar, now);
  ALLOT_TRY(start);
  std::optional<Instant> end;
  if (const Setting* given = record.find("EndTime")) {
    ALLOT_TRY(instant_of(*given, calendar, now).map([&](Instant time) { end = time; }));
  } else if (const auto length = parse_time_limit(record.value("Duration")); !length) {
    return fail_at(record.origin, "Duration: " + length.error().message);
  } else if (*length) {
    end = *start + **length;
  }
  std::erase_if(record.settings,
                [](const Setting& each) { return is_among(each.key, "StartTime,EndTime,Duration"); });
  record.settings.push_back({"StartTime", std::to_string(unix_seconds(*start)), record.origin});
  if (end) record.settings.push_back({"EndTime", std::to_string(unix_seconds(*end)), record.origin});
  return {};
}

}  // namespace

Result<> read_reservations(const std::string& path, Instant now, Records& records) {
  std::size_t budget_bytes = kMostInputBytes;
  const auto text = read_text(path, budget_bytes);
  ALLOT_TRY(text);
  if (trim(*text).empty()) return fail_at({path}, "it is empty; write it with `scontrol show reservation`");
  const bool is_shown =
      trim(*text).starts_with("ReservationName=") || trim(*text).starts_with("No reservations");
  auto reservations = is_shown ? read_shown_reservations(*text, path) : read_commands(*text, path, records);
  if (!reservations)
    return is_shown ? fail_at({path}, reservations.error().message)
                    : tl::make_unexpected(reservations.error());
  if (reservations->size() > site::bounds::kRules)
    return fail_at({path}, "allot takes at most 1000 reservations");
  const Calendar calendar = Calendar::of(records.time_zone).value_or(Calendar::utc());
  for (Record& record : *reservations) ALLOT_TRY(fix_times(record, calendar, now));
  records.reservations = std::move(*reservations);
  return {};
}

}  // namespace allot::slurm
