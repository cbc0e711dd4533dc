// [network], with its [network.services.NAME] and [network.exceptions.NAME].
#include <fmt/core.h>

#include "base/text/strings.h"
#include "site/bounds.h"
#include "site/read/hosts/parts.h"
#include "site/text/amounts.h"
#include "site/text/moments.h"
#include "site/text/names.h"

namespace allot::site {
namespace {

constexpr std::size_t kMostItems = 256;  // of one list

Parsed<AddressRange> address_range(std::string_view text) {
  auto range = AddressRange::parse(trim(text));
  if (range) return std::move(*range);
  return mistake(fmt::format("{}: {}", in_quotes(text), range.error().message),
                 R"(write "192.0.2.7", "192.0.2.0/24" or "2001:db8::/32"; a firewall knows no host names)");
}

Parsed<PortRange> port_range(std::string_view text) {
  const std::string spelt = plain(text);
  const auto [from, to] = cut(spelt, '-');
  const auto first = parse_u32(trim(from));
  const auto last = to ? parse_u32(trim(*to)) : first;
  if (first && last && *first > 0 && *first <= *last && *last <= UINT16_MAX)
    return PortRange{static_cast<std::uint16_t>(*first), static_cast<std::uint16_t>(*last)};
  return mistake(in_quotes(text) + " is not a port", R"(write a number from 1 to 65535, or "27000-27009")");
}

Parsed<Protocol> protocol(std::string_view text) {
  return one_of(text, {"tcp", "udp"}).map([](std::size_t place) { return static_cast<Protocol>(place); });
}

Parsed<std::string> filled_in(std::string_view text) {
  if (trim(text).empty()) return mistake("it is empty", "fill it in");
  return prose(text);
}

// Says whether all of it could be read.
template <class Item>
bool read_list(Section& section, std::string_view key, std::vector<Item>& out,
               Parsed<Item> (*parse)(std::string_view)) {
  const Value* list = section.find(key);
  if (list == nullptr) return false;
  std::size_t seen = 0;
  section.each_item(*list, [&](const Value& value) {
    if (Item item{}; ++seen <= kMostItems && section.take(value, item, parse)) out.push_back(std::move(item));
  });
  if (seen == 0) section.refuse(*list, {"the list is empty", "fill it in, or remove the line"});
  if (seen > kMostItems)
    section.refuse(*list, {fmt::format("it has over {} items", kMostItems), "use ranges"});
  return seen > 0 && seen == out.size();
}

Destination read_destination(const std::string& name, Section& section) {
  Destination destination{.name = name};
  read_list(section, "address", destination.addresses, address_range);
  read_list(section, "ports", destination.ports, port_range);
  read_list(section, "protocols", destination.protocols, protocol);
  section.read("reason", destination.reason, filled_in);
  section.read("contact", destination.contact, filled_in);
  section.require("address", R"(address = "192.0.2.7")");
  return destination;
}

Destination read_service(const std::string& name, Section& section) {
  Destination service = read_destination(name, section);
  if (!section.has("ports") || section.has("protocols")) return service;
  service.protocols = {Protocol::tcp};
  if (std::ranges::count(texts_of(service.ports), "53") > 0) {
    section.draft().findings.warning(section.place("ports"),
                                     "this opens only TCP, and names are looked up over UDP",
                                     R"(add protocols = ["udp", "tcp"])");
  }
  return service;
}

Destination read_exception(const std::string& name, Section& section) {
  Destination exception = read_destination(name, section);
  section.read("until", exception.until,
               [&](std::string_view text) { return moment(text, section.draft().calendar, DayEdge::end); });
  section.require("reason", R"(reason = "Licence server of the institute")");
  section.require("contact", R"(contact = "hpc@example.org")");
  section.require("ports", "ports = [443]");
  section.require("protocols", R"(protocols = ["tcp"])");
  section.require("until", "until = 2030-03-31");
  if (!exception.is_open_at(wall_clock())) {
    section.draft().findings.warning(section.place("until"), fmt::format("the exception {} has lapsed", name),
                                     "remove it, or give it a later date");
  }
  return exception;
}

void check_within(Section& section, const Destination& exception, const std::vector<AddressRange>& ranges) {
  for (const AddressRange& address : exception.addresses) {
    if (std::ranges::any_of(ranges, [&](const AddressRange& each) { return each.contains(address); }))
      continue;
    section.draft().findings.error(
        section.place("address"), fmt::format("{} is not within exception_ranges", address.text()),
        "an exception may lead only there; what is always to be open goes in [network.services.NAME]");
  }
}

void read_policy(Section& section, NetworkPolicy& policy) {
  read_list(section, "cluster", policy.cluster, address_range);
  section.require("cluster", R"(cluster = "10.0.0.0/16")");
  const bool knows_ranges = read_list(section, "exception_ranges", policy.exception_ranges, address_range);
  if (section.has("exceptions")) section.require("exception_ranges", R"(exception_ranges = "192.0.2.0/24")");
  section.read_named("services", simple_name, bounds::kRules, [&](const std::string& name, Section& each) {
    policy.destinations.push_back(read_service(name, each));
  });
  section.read_named("exceptions", simple_name, bounds::kRules, [&](const std::string& name, Section& each) {
    policy.destinations.push_back(read_exception(name, each));
    if (knows_ranges) check_within(each, policy.destinations.back(), policy.exception_ranges);
  });
}

}  // namespace

void read_network(Section& top, HostRules& rules) {
  top.read_table("network", [&](Section& section) { read_policy(section, rules.network.emplace()); });
}

}  // namespace allot::site
