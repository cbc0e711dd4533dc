#include "warden/mounts/mount_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text/strings.h"

namespace allot::warden {
namespace {

constexpr std::string_view kAutomounter = "autofs";

// The kernel writes a space as \040, and likewise a tab, a newline and a backslash.
std::string unescaped(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    unsigned code = 0;
    const bool is_escape = text.size() >= 4 && text[0] == '\\' &&
                           std::from_chars(&text[1], &text[1] + 3, code, 8).ptr == &text[1] + 3;
    plain += is_escape ? static_cast<char>(code) : text[0];
    text.remove_prefix(is_escape ? 4 : 1);
  }
  return plain;
}

// "ID PARENT DEVICE ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS"
std::optional<Mount> parse_mount(std::string_view line) {
  constexpr std::ptrdiff_t kFixedFields = 6;
  const auto fields = split(line, ' ');
  if (std::ssize(fields) < kFixedFields) return std::nullopt;
  const auto dash = std::find(fields.begin() + kFixedFields, fields.end(), "-");
  const auto id = parse_u32(fields[0]);
  const auto parent = parse_u32(fields[1]);
  if (!id || !parent || fields.end() - dash < 2) return std::nullopt;
  return Mount{*id, *parent, unescaped(fields[4]), unescaped(dash[1])};
}

// The mounts that a look-up of the path enters, the root's aside. One that a later mount covers, at its own
// place or further up, is still in the table, but is never entered.
std::vector<const Mount*> mounts_entered(const std::vector<Mount>& mounts, std::string_view path) {
  std::vector<const Mount*> above;
  for (const Mount& each : mounts) {
    if (each.point != "/" && lies_within(path, each.point)) above.push_back(&each);
  }
  std::ranges::stable_sort(above, {}, [](const Mount* each) { return each->point.size(); });
  std::vector<const Mount*> entered;
  const auto comes_next = [&](const Mount* each) {
    if (!entered.empty()) return each->parent == entered.back()->id;
    return std::ranges::count(above, each->parent, &Mount::id) == 0;
  };
  while (entered.size() < above.size()) {
    const auto next = std::ranges::find_if(above, comes_next);
    if (next == above.end()) break;
    entered.push_back(*next);
  }
  return entered;
}

// Administrators write nfs for any version of it, and name a FUSE file system without "fuse.".
bool is_of_type(const Mount& mount, const std::string& wanted) {
  const std::string type = to_lower(mount.type);
  return wanted.empty() || type == wanted || type == "fuse." + wanted ||
         (wanted == "nfs" && type == "nfs4") || (wanted == "fuse" && type.starts_with("fuse"));
}

}  // namespace

std::vector<Mount> parse_mounts(std::string_view mountinfo) {
  std::vector<Mount> mounts;
  for (const std::string_view line : split(mountinfo, '\n')) {
    if (auto mount = parse_mount(line)) mounts.push_back(std::move(*mount));
  }
  return mounts;
}

Result<const Mount*> mount_of(const FileSystem& file_system, const std::vector<Mount>& mounts) {
  const std::string& point = file_system.mount_point;
  const auto entered = mounts_entered(mounts, point);
  if (entered.empty()) return fail(point + " is not mounted; mount it, or correct the site file");
  const Mount& last = *entered.back();
  if (last.type == kAutomounter) return nullptr;
  const bool is_automounted = std::ranges::count(entered, kAutomounter, &Mount::type) > 0;
  if (last.point != point && !is_automounted) {
    return fail(
        fmt::format("{} is not mounted; mount it, or if it is only a folder, set mount_point = \"{}\"", point,
                    last.point));
  }
  if (is_of_type(last, file_system.type) || (is_automounted && file_system.type == kAutomounter))
    return &last;
  return fail(fmt::format("{} is {} and not {}; mount the right one, or correct its type", point, last.type,
                          file_system.type));
}

}  // namespace allot::warden
