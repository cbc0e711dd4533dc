// A time zone's days and hours, right across its clock changes.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/time.h"

namespace allot {

// What a wall clock shows.
using LocalTime = std::chrono::local_seconds;

class Calendar {
 public:
  // "Europe/Berlin" or "UTC", or empty for this machine's. Nothing if the zone database lacks it.
  [[nodiscard]] static std::optional<Calendar> of(const std::string& zone);
  [[nodiscard]] static Calendar utc();

  [[nodiscard]] LocalTime local(Instant time) const;
  // Of a time that the clocks show twice, the first. Of one that they skip, the moment at which they do.
  [[nodiscard]] Instant instant(LocalTime time) const;

 private:
  struct Zone;

  explicit Calendar(const Zone& zone);

  std::shared_ptr<const Zone> zone_;
};

}  // namespace allot
