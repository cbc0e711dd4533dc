#include "base/calendar.h"

#include <absl/time/time.h>

namespace allot {

struct Calendar::Zone {
  absl::TimeZone rules;
};

Calendar::Calendar(const Zone& zone) : zone_(std::make_shared<const Zone>(zone)) {}

std::optional<Calendar> Calendar::of(const std::string& zone) {
  if (zone.empty()) return Calendar{{absl::LocalTimeZone()}};
  // Abseil would take these for paths, and open any file.
  if (zone.starts_with('/') || zone.find_first_of(".:") != std::string::npos) return std::nullopt;
  Zone loaded;
  if (!absl::LoadTimeZone(zone, &loaded.rules)) return std::nullopt;
  return Calendar{loaded};
}

Calendar Calendar::utc() { return Calendar{{absl::UTCTimeZone()}}; }

LocalTime Calendar::local(Instant time) const {
  const absl::CivilSecond shown =
      absl::ToCivilSecond(absl::FromUnixSeconds(unix_seconds(time)), zone_->rules);
  return LocalTime{Seconds{shown - absl::CivilSecond{}}};
}

Instant Calendar::instant(LocalTime time) const {
  const absl::CivilSecond shown = absl::CivilSecond{} + time.time_since_epoch().count();
  return Instant{Seconds{absl::ToUnixSeconds(absl::FromCivil(shown, zone_->rules))}};
}

}  // namespace allot
