#include "model/job/quantity.h"

#include <algorithm>

#include "base/text/strings.h"

namespace allot {
namespace {

using Kind = Resource::Kind;

constexpr std::string_view kGpu = "gres/gpu";
constexpr std::string_view kGpuOfModel = "gres/gpu:";
constexpr std::string_view kLicence = "license/";

}  // namespace

std::optional<std::uint64_t> count_of(const Quantities& list, const Resource& resource) {
  for (const Quantity& each : list) {
    if (each.resource == resource) return each.count;
  }
  return std::nullopt;
}

void set_count(Quantities& list, const Resource& resource, std::optional<std::uint64_t> count) {
  std::erase_if(list, [&](const Quantity& each) { return each.resource == resource; });
  if (!count) return;
  const auto later = [&](const Quantity& each) { return resource < each.resource; };
  list.insert(std::find_if(list.begin(), list.end(), later), {resource, *count});
}

void add_count(Quantities& list, const Resource& resource, std::uint64_t count) {
  set_count(list, resource, count_of(list, resource).value_or(0) + count);
}

std::string tres_name(const Resource& resource) {
  switch (resource.kind) {
    case Kind::cpu: return "cpu";
    case Kind::memory: return "mem";
    case Kind::node: return "node";
    case Kind::billing: return "billing";
    case Kind::gpu:
      return resource.name.empty() ? std::string{kGpu} : std::string{kGpuOfModel} + resource.name;
    case Kind::licence: break;
  }
  return std::string{kLicence} + resource.name;
}

std::optional<Resource> parse_tres_name(std::string_view text) {
  for (const Kind kind : {Kind::cpu, Kind::memory, Kind::node, Kind::billing, Kind::gpu}) {
    if (equals_ignoring_case(text, tres_name({kind}))) return Resource{kind};
  }
  for (const auto& [kind, prefix] : {std::pair{Kind::gpu, kGpuOfModel}, std::pair{Kind::licence, kLicence}}) {
    if (text.size() > prefix.size() && starts_with_ignoring_case(text, prefix)) {
      return Resource{kind, std::string{text.substr(prefix.size())}};
    }
  }
  return std::nullopt;
}

Result<Quantities> parse_licences(std::string_view text) {
  Quantities licences;
  for (const std::string_view item : split(text, ',')) {
    const std::size_t mark = std::min(item.find_first_of(":*"), item.size());
    const auto count = mark == item.size() ? std::optional{1U} : parse_u32(item.substr(mark + 1));
    if (mark == 0 || !count) return fail('"' + std::string{item} + "\" is not NAME or NAME:COUNT");
    if (*count > 0) add_count(licences, {Kind::licence, std::string{item.substr(0, mark)}}, *count);
  }
  return licences;
}

}  // namespace allot
