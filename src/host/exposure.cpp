#include "host/exposure.h"

#include <unistd.h>

#include "base/os/links.h"
#include "base/text/strings.h"

namespace allot::host {
namespace {

std::optional<std::string> first_open_place(std::string_view path) {
  std::string place;
  for (const std::string_view part : split(path, '/')) {
    place.append("/").append(part);
    if (struct stat facts{}; ::lstat(place.c_str(), &facts) == 0 && is_open_to_users(facts)) return place;
  }
  return std::nullopt;
}

}  // namespace

// In a sticky folder only its owner can replace an entry, and that is judged next.
bool is_open_to_users(const struct stat& facts) {
  const bool others_write =
      (facts.st_mode & S_IWOTH) != 0 || ((facts.st_mode & S_IWGRP) != 0 && facts.st_gid != 0);
  const bool is_sticky = S_ISDIR(facts.st_mode) && (facts.st_mode & S_ISVTX) != 0;
  return facts.st_uid != 0 || (others_write && !is_sticky && !S_ISLNK(facts.st_mode));
}

std::optional<std::string> exposure_of(const std::string& path) {
  if (::geteuid() != 0) return std::nullopt;
  auto place = first_open_place(path);
  if (!place) place = first_open_place(real_path(path).value_or(""));
  if (!place) return std::nullopt;
  return "a user other than root can change " + printable(*place) + ", and so could take over this cluster " +
         "and its rights; keep " + printable(path) + " in a place that is root's alone";
}

}  // namespace allot::host
