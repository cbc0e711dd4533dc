// Where a site's nodes are: in which partitions, on which switch, under which reservations.
// It is worked out once for a site, and never changes.
#pragma once

#include <unordered_map>

#include "base/calendar.h"
#include "model/site/site.h"
#include "model/watch/overview.h"

namespace allot::overview {

// A place is a position in Site::nodes.
class Floor {
 public:
  using Places = std::vector<std::uint32_t>;

  Floor(std::shared_ptr<const Site> site, Calendar calendar);

  [[nodiscard]] const Site& site() const { return *site_; }
  [[nodiscard]] const Calendar& calendar() const { return calendar_; }

  [[nodiscard]] std::optional<std::uint32_t> place_of(std::string_view node) const;
  [[nodiscard]] const Places& compute_nodes() const { return compute_nodes_; }
  // These take one of the site's own objects. The places are in order.
  [[nodiscard]] const Places& nodes_in(const Partition& partition) const;
  [[nodiscard]] const Places& nodes_in(const Reservation& reservation) const;
  // Its numbers are positions in compute_nodes().
  [[nodiscard]] const std::vector<SwitchGroup>& switches_in(const Partition& partition) const;
  // Empty if it is on none.
  [[nodiscard]] std::string switch_of(std::uint32_t place) const;

 private:
  [[nodiscard]] Places places_of(const std::vector<std::string>& names) const;
  [[nodiscard]] std::vector<SwitchGroup> grouped(const Places& places) const;

  std::shared_ptr<const Site> site_;
  Calendar calendar_;
  std::unordered_map<std::string_view, std::uint32_t> places_;
  Places compute_nodes_;
  std::vector<std::size_t> leaves_;  // by place: a position in Site::switches, or their number for none
  std::vector<Places> partitions_;
  std::vector<std::vector<SwitchGroup>> groups_;  // by partition
  std::vector<Places> reservations_;
};

}  // namespace allot::overview
