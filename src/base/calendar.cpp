#include "base/calendar.h"

#include <cctz/time_zone.h>

namespace allot {

Calendar::Calendar(const cctz::time_zone& zone) : zone_(std::make_shared<const cctz::time_zone>(zone)) {}

std::optional<Calendar> Calendar::of(const std::string& zone) {
  if (zone.empty()) return Calendar{cctz::local_time_zone()};
  // cctz would take these for paths, and open any file.
  if (zone.starts_with('/') || zone.find_first_of(".:") != std::string::npos) return std::nullopt;
  cctz::time_zone loaded;
  if (!cctz::load_time_zone(zone, &loaded)) return std::nullopt;
  return Calendar{loaded};
}

Calendar Calendar::utc() { return Calendar{cctz::utc_time_zone()}; }

LocalTime Calendar::local(Instant time) const {
  return LocalTime{Seconds{cctz::convert(std::chrono::floor<Seconds>(time), *zone_) - cctz::civil_second{}}};
}

Instant Calendar::instant(LocalTime time) const {
  return cctz::convert(cctz::civil_second{} + time.time_since_epoch().count(), *zone_);
}

}  // namespace allot
