// The rules go by the owner of the socket, and so need no connection tracking, which would cost every packet
// of an MPI job. sshd's sockets and the agent's are root's.
#include "warden/network/ruleset.h"

#include <fmt/core.h>

#include <set>

#include "base/text/strings.h"

namespace allot::warden {
namespace {

// nft merges the overlapping members of such a set.
std::string set_of(const std::vector<std::string>& members) { return "{ " + join(members, ", ") + " }"; }

// A rule for each IP version among the addresses.
std::string accepting(const std::vector<AddressRange>& addresses, const std::string& conditions,
                      const std::string& name) {
  std::string rules;
  for (const bool is_v6 : {false, true}) {
    std::vector<AddressRange> own = addresses;
    std::erase_if(own, [&](const AddressRange& each) { return each.is_v6() != is_v6; });
    if (own.empty()) continue;
    rules += fmt::format("    {} daddr {}{} accept comment \"{}\"\n", is_v6 ? "ip6" : "ip",
                         set_of(texts_of(own)), conditions, name);
  }
  return rules;
}

// The kernel itself tests the end, so an exception lapses on time even while the agent is down.
std::string conditions_of(const Destination& destination) {
  // The kernel's time is in nanoseconds, of which 63 bits last until 2262.
  constexpr Seconds kLatest = std::chrono::floor<Seconds>(std::chrono::nanoseconds::max());
  std::string conditions;
  if (!destination.protocols.empty())
    conditions += " meta l4proto " + set_of(texts_of(destination.protocols));
  if (!destination.ports.empty()) conditions += " th dport " + set_of(texts_of(destination.ports));
  if (destination.until) {
    const auto end = std::chrono::floor<Seconds>(destination.until->time_since_epoch());
    conditions += fmt::format(" meta time < {}", std::clamp(end, Seconds{0}, kLatest).count());
  }
  return conditions;
}

std::string exempt_users(const NodeRules& rules, UserId agent) {
  std::set<UserId> users{rules.administrators.begin(), rules.administrators.end()};
  users.insert(agent);
  std::vector<std::string> numbers;
  numbers.reserve(users.size());
  for (const UserId user : users) numbers.push_back(std::to_string(number(user)));
  return set_of(numbers);
}

}  // namespace

std::string removal_script() {
  return fmt::format("add table {0} {1}\ndelete table {0} {1}\n", kFamily, kTable);
}

// A reset ends connect() at once. An ICMP error would be heeded only when the SYN is sent again.
std::string ruleset_script(const NodeRules& rules, UserId agent) {
  const NetworkPolicy& policy = *rules.rules.network;
  std::string open = accepting(policy.cluster, "", "cluster");
  for (const Destination& each : policy.destinations)
    open += accepting(each.addresses, conditions_of(each), each.name);
  return removal_script() + fmt::format(R"(table {} {} {{
  chain users {{
    oifname "lo" accept
{}    meta l4proto tcp counter reject with tcp reset
    counter reject with icmpx admin-prohibited
  }}
  chain output {{
    type filter hook output priority filter; policy accept;
    meta skuid >= {} meta skuid != {} jump users
  }}
}}
)",
                                        kFamily, kTable, open, number(rules.rules.first_user),
                                        exempt_users(rules, agent));
}

}  // namespace allot::warden
