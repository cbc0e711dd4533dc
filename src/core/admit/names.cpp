#include "core/admit/names.h"

#include "core/policy/access.h"

namespace allot::core {
namespace {

using Checked = Result<void, Refusal>;

std::vector<std::string> names_of(const auto& things) {
  std::vector<std::string> names;
  names.reserve(things.size());
  for (const auto& thing : things) names.push_back(thing.name);
  return names;
}

// Mostly the first few nodes have them, and a large site need not be read to its end.
bool has_all_features(const Site& site, const auto& features) {
  std::set<std::string_view> unseen(features.begin(), features.end());
  for (auto node = site.nodes.begin(); node != site.nodes.end() && !unseen.empty(); ++node) {
    for (const std::string& each : node->features) unseen.erase(each);
  }
  return unseen.empty();
}

Checked check_constraint(const Site& site, std::string_view text, const ResourceRequest& request) {
  if (text.empty()) return {};
  const auto constraint = parse_constraint(text);
  if (!constraint) return wrong_name(Cause::bad_constraint, constraint.error().message);
  const std::uint64_t counted = constraint->counted_nodes();
  if (counted > request.max_nodes.value_or(counted) || counted > request.tasks.value_or(counted)) {
    return wrong_name(Cause::bad_constraint,
                      "the constraint counts more nodes than --nodes or --ntasks allow");
  }
  if (has_all_features(site, constraint->features)) return {};
  std::set<std::string> known;
  for (const Node& node : site.nodes) known.insert(node.features.begin(), node.features.end());
  for (const std::string& name : constraint->features) {
    if (!known.contains(name)) return wrong_name(Cause::unknown_feature, name, {known.begin(), known.end()});
  }
  return {};
}

Checked check_gpu_model(const Site& site, const std::optional<GpuRequest>& gpus) {
  if (!gpus || gpus->model.empty()) return {};
  std::set<std::string> known;
  for (const Node& node : site.nodes) {
    if (lists(node.gpus, gpus->model)) return {};
    known.insert(node.gpus.begin(), node.gpus.end());
  }
  known.erase("");
  if (known.empty()) return {};  // the nearest request is then one with no GPU
  auto refusal = wrong_name(Cause::gpus, gpus->model, {known.begin(), known.end()});
  refusal.value().rejections.front().asked = gpus->count;
  return refusal;
}

Checked check_licences(const Site& site, const JobRequest& request) {
  for (const Quantity& each : licences_of(request)) {
    if (named(site.licences, each.resource.name) != nullptr) continue;
    return wrong_name(Cause::unknown_licence, each.resource.name, names_of(site.licences));
  }
  return {};
}

}  // namespace

Checked check_names(const Ground& ground, const JobRequest& request) {
  const Site& site = ground.site();
  for (const std::string& name : request.partitions) {
    if (ground.rules->partition(name) == nullptr)
      return wrong_name(Cause::unknown_partition, name, names_of(site.partitions));
  }
  const ResourceRequest& resources = request.resources;
  for (const auto* list : {&resources.required_nodes, &resources.excluded_nodes}) {
    for (const std::string& name : *list) {
      if (!ground.nodes.find(name)) return wrong_name(Cause::unknown_node, name, names_of(site.nodes));
    }
  }
  if (!request.reservation.empty() && named(site.reservations, request.reservation) == nullptr) {
    return wrong_name(Cause::unknown_reservation, request.reservation, names_of(site.reservations));
  }
  ALLOT_TRY(check_gpu_model(site, resources.gpus));
  ALLOT_TRY(check_licences(site, request));
  ALLOT_TRY(check_constraint(site, resources.constraint, resources));
  return check_constraint(site, resources.prefer, resources);
}

}  // namespace allot::core
