#include "overview/floor.h"

#include <map>

namespace allot::overview {

Floor::Floor(std::shared_ptr<const Site> site, Calendar calendar)
    : site_(std::move(site)),
      calendar_(std::move(calendar)),
      leaves_(site_->nodes.size(), site_->switches.size()) {
  for (std::uint32_t place = 0; place < site_->nodes.size(); ++place) {
    places_.emplace(site_->nodes[place].name, place);
    if (site_->nodes[place].role == NodeRole::compute) compute_nodes_.push_back(place);
  }
  for (std::size_t leaf = 0; leaf < site_->switches.size(); ++leaf) {
    for (const std::uint32_t place : places_of(site_->switches[leaf].nodes)) leaves_[place] = leaf;
  }
  for (const Partition& partition : site_->partitions) {
    partitions_.push_back(places_of(partition.nodes));
    groups_.push_back(grouped(partitions_.back()));
  }
  for (const Reservation& reservation : site_->reservations)
    reservations_.push_back(places_of(reservation.nodes));
}

std::optional<std::uint32_t> Floor::place_of(std::string_view node) const {
  const auto found = places_.find(node);
  return found == places_.end() ? std::nullopt : std::optional{found->second};
}

Floor::Places Floor::places_of(const std::vector<std::string>& names) const {
  Places places;
  for (const std::string& name : names) {
    const auto place = place_of(name);
    if (place && site_->nodes[*place].role == NodeRole::compute) places.push_back(*place);
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

std::vector<SwitchGroup> Floor::grouped(const Places& places) const {
  std::map<std::size_t, SwitchGroup> by_leaf;
  for (const std::uint32_t place : places) {
    SwitchGroup& group = by_leaf[leaves_[place]];
    if (group.nodes.empty()) group.name = switch_of(place);
    const auto position = std::ranges::lower_bound(compute_nodes_, place) - compute_nodes_.begin();
    group.nodes.push_back(static_cast<std::uint32_t>(position));
  }
  std::vector<SwitchGroup> groups;
  groups.reserve(by_leaf.size());
  for (auto& [leaf, group] : by_leaf) groups.push_back(std::move(group));
  return groups;
}

const Floor::Places& Floor::nodes_in(const Partition& partition) const {
  return partitions_.at(static_cast<std::size_t>(&partition - site_->partitions.data()));
}

const Floor::Places& Floor::nodes_in(const Reservation& reservation) const {
  return reservations_.at(static_cast<std::size_t>(&reservation - site_->reservations.data()));
}

const std::vector<SwitchGroup>& Floor::switches_in(const Partition& partition) const {
  return groups_.at(static_cast<std::size_t>(&partition - site_->partitions.data()));
}

std::string Floor::switch_of(std::uint32_t place) const {
  return leaves_[place] < site_->switches.size() ? site_->switches[leaves_[place]].name : "";
}

}  // namespace allot::overview
