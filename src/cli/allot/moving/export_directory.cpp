// Today's users and groups.
#include <fmt/core.h>

#include "base/os/capture.h"
#include "base/text/strings.h"
#include "cli/allot/moving/export_parts.h"

namespace allot::cli {
namespace {

using slurm::exporting::Directory;
using Entry = std::vector<std::string>;  // a line's fields

constexpr CaptureLimits kLimits{.time = Seconds{120}, .bytes = 256 << 20};
constexpr int kSomeKeyUnknown = 2;  // two of getent's exit statuses
constexpr int kCannotListAll = 3;

Entry fields_of(std::string_view line) {
  Entry fields;
  for (std::optional<std::string_view> rest = line; rest;) {
    const auto [field, more] = cut(*rest, ':');
    fields.emplace_back(field);
    rest = more;
  }
  return fields;
}

// All that the database lists, if there are no keys. Each entry has four fields or more.
Result<std::vector<Entry>> getent(const char* database, std::span<const std::string> keys) {
  Invocation call{.words = {"/usr/bin/env", "getent", database}, .environment = own_environment()};
  call.words.insert(call.words.end(), keys.begin(), keys.end());
  const auto answer = capture({&call, 1}, kLimits).front();
  const int status = answer ? answer->status : -1;
  if (status != 0 && status != kSomeKeyUnknown && status != kCannotListAll) {
    return fail(
        fmt::format("`getent {}` failed: {}; Slurm needs the site's users by name, so export on a host "
                    "where that works",
                    database, printable(trim(answer ? answer->err : answer.error().message))));
  }
  std::vector<Entry> entries;
  for (const std::string_view line : split(answer->out, '\n')) {
    if (Entry entry = fields_of(line); entry.size() >= 4) entries.push_back(std::move(entry));
  }
  return entries;
}

// In batches, since a command line has a limit.
Result<> add_named(std::vector<Entry>& entries, const char* database, std::span<const std::string> names) {
  constexpr std::size_t kBatch = 1000;
  for (std::size_t at = 0; at < names.size(); at += kBatch) {
    const auto found = getent(database, names.subspan(at, std::min(kBatch, names.size() - at)));
    ALLOT_TRY(found);
    entries.insert(entries.end(), found->begin(), found->end());
  }
  return {};
}

bool is_a_person(const std::string& uid) {
  constexpr std::uint32_t kFirst = 1000;
  constexpr std::uint32_t kNobody = 65534;
  const std::uint32_t number = parse_u32(uid).value_or(0);
  return number >= kFirst && number != kNobody;
}

}  // namespace

Result<Directory> look_up(const slurm::exporting::Enquiry& enquiry) {
  Directory directory;
  if (!enquiry.any()) return directory;
  std::vector<Entry> groups;
  ALLOT_TRY(add_named(groups, "group", enquiry.groups));
  // A group's entry lacks those whose primary group it is, so all users are gone through.
  auto users = getent("passwd", {});
  ALLOT_TRY(users);
  ALLOT_TRY(add_named(*users, "passwd", enquiry.users));

  std::multimap<std::string, std::string> by_primary_group;
  for (const Entry& user : *users) {
    directory.users.insert(user[0]);
    if (enquiry.everybody && is_a_person(user[2])) directory.people.insert(user[0]);
    by_primary_group.emplace(user[3], user[0]);
  }
  for (const Entry& group : groups) {
    auto& members = directory.members[group[0]];
    for (const std::string_view name : split(group[3], ',')) members.emplace(name);
    const auto [first, last] = by_primary_group.equal_range(group[2]);
    for (auto each = first; each != last; ++each) members.insert(each->second);
  }
  return directory;
}

}  // namespace allot::cli
