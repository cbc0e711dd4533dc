// Reservations, of which allot has those of whole nodes that hold once or at the same hours each week.
#include <algorithm>

#include "base/calendar.h"
#include "base/text/strings.h"
#include "slurm/import/convert/parts.h"
#include "slurm/import/convert/values.h"

namespace allot::slurm {
namespace {

using std::chrono::days;

constexpr Seconds kEndless = days{365};  // what Slurm makes of Duration=INFINITE
constexpr std::uint8_t kWeekdays = 0x1f;
constexpr std::uint8_t kWeekend = 0x60;

Result<Instant> unix_time(std::string_view text) {
  const auto count = parse_u32(text);
  if (!count) return fail("write a date such as 2030-03-04T08:00:00");
  return Instant{Seconds{*count}};
}

// Nothing if the flag, with that length, is no set of weekly hours.
std::optional<WeeklyHours> weekly_hours(std::string_view flag, LocalTime start, Seconds length) {
  const auto midnight = std::chrono::floor<days>(start);
  WeeklyHours hours{.days = kWeekdays | kWeekend, .from = start - midnight};
  hours.until = (hours.from + length) % days{1};
  if (hours.until == Seconds{0}) hours.until = days{1};
  if (flag == "weekday") hours.days = kWeekdays;
  if (flag == "weekend") hours.days = kWeekend;
  if (flag != "weekly") return length <= days{1} ? std::optional{hours} : std::nullopt;
  if (length > days{1} && (length % days{1} != Seconds{0} || length > days{7})) return std::nullopt;
  hours.days = 0;
  for (days day{0}; day < length; ++day)
    hours.days |= static_cast<std::uint8_t>(1U << (std::chrono::weekday{midnight + day}.iso_encoding() - 1));
  return hours;
}

void read_flags(Fields& fields, const Calendar& calendar, Reservation& reservation) {
  const Setting* flags = fields.take("Flags");
  if (flags == nullptr) return;
  reservation.maintenance = is_among("maint", flags->value) || is_among("maintenance", flags->value);
  reservation.automatic = is_among("magnetic", flags->value);
  reservation.overlap = is_among("overlap", flags->value);

  for (const std::string& flag : items_of(flags->value)) {
    if (is_among(flag,
                 "maint,maintenance,magnetic,overlap,spec_nodes,all_nodes,part_nodes,static,"
                 "static_alloc"))
      continue;
    if (is_among(flag, "ignore_jobs")) {
      fields.omit(*flags, Loss::none, "a declared reservation is made whatever is running", flag);
      continue;
    }
    if (!is_among(flag, "daily,weekday,weekend,weekly")) {
      fields.omit(*flags, Loss::scheduling, "allot's reservations have no such flag", flag);
      continue;
    }
    const auto length = std::chrono::floor<Seconds>(reservation.end.value_or(reservation.start + kEndless) -
                                                    reservation.start);
    reservation.weekly = weekly_hours(to_lower(flag), calendar.local(reservation.start), length);
    if (reservation.weekly) reservation.end.reset();
    if (!reservation.weekly)
      fields.omit(*flags, Loss::scheduling, "weekly hours last a day at most, so it holds only once", flag);
  }
}

void read_whom(Conversion& conversion, Fields& fields, Reservation& reservation) {
  if (const Setting* users = fields.take("Users")) reservation.users = items_of(users->value);
  if (const Setting* groups = fields.take("Groups")) reservation.groups = items_of(groups->value);
  const Setting* accounts = fields.take("Accounts");
  if (accounts == nullptr) return;
  reservation.accounts = items_of(to_lower(accounts->value));
  fields.keep_known(*accounts, reservation.accounts, conversion.accounts, kNoSuchAccount);
  if (!reservation.accounts.empty() && (!reservation.users.empty() || !reservation.groups.empty()))
    fields.remark("Needing both a user and an account", Loss::scheduling, "either lets a job in");
}

bool has_whole_nodes(const Record& record, const Reservation& reservation, const Site& site) {
  const auto reserved = parse_u64(record.value("CoreCnt"));
  if (!reserved) return record.find("CoreCnt") == nullptr;
  const Names names{reservation.nodes.begin(), reservation.nodes.end()};
  std::uint64_t cores = 0;
  for (const Node& node : site.nodes) cores += names.contains(node.name) ? node.cores() : 0;
  return *reserved >= cores;
}

// Empty if it can be carried over.
std::string_view obstacle(const Record& record, const Reservation& reservation, const Site& site) {
  if (reservation.nodes.empty() || !has_whole_nodes(record, reservation, site))
    return "the site file reserves only whole nodes, by name";
  if (is_among("time_float", record.value("Flags"))) return "allot's reservations have fixed times";
  if (record.value("Users").starts_with('-') || record.value("Accounts").starts_with('-'))
    return "allot's reservations name whom they are for, and not whom they keep out";
  return "";
}

void add_reservation(Conversion& conversion, const Calendar& calendar, const Record& record) {
  Fields fields{conversion, Subject::Kind::reservation, record};
  Reservation reservation{.name = record.name};
  const Partition* partition = named(conversion.site.partitions, record.value("PartitionName"));
  const Setting* nodes = fields.take("Nodes");
  if (partition != nullptr &&
      (nodes != nullptr ? equals_ignoring_case(nodes->value, "ALL") : record.find("NodeCnt") == nullptr)) {
    reservation.nodes = partition->nodes;
  } else if (nodes != nullptr) {
    reservation.nodes = read_node_list(conversion, fields, *nodes);
  }
  if (partition != nullptr && reservation.nodes == partition->nodes) reservation.partition = partition->name;
  if (const std::string_view why = obstacle(record, reservation, conversion.site); !why.empty())
    return fields.omit_record(Loss::scheduling, why);
  fields.take_all("PartitionName CoreCnt NodeCnt");
  fields.read("StartTime", reservation.start, unix_time);
  fields.read("EndTime", reservation.end, unix_time);
  if (reservation.end == reservation.start + kEndless) reservation.end.reset();
  read_flags(fields, calendar, reservation);
  read_whom(conversion, fields, reservation);
  fields.finish();
  conversion.site.reservations.push_back(std::move(reservation));
}

}  // namespace

void convert_reservations(Conversion& conversion) {
  if (conversion.records->reservations.empty()) return;
  const Calendar calendar = Calendar::of(conversion.site.time_zone).value_or(Calendar::utc());
  for (const Record& record : conversion.records->reservations) add_reservation(conversion, calendar, record);
}

}  // namespace allot::slurm
