#include "advice/hosts/network.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "advice/hosts/commands.h"
#include "advice/prose.h"
#include "base/text/strings.h"
#include "model/limits.h"

namespace allot::advice {
namespace {

constexpr std::size_t kMostNamed = 6;

std::string describe(const Destination& destination) {
  std::string details = listed(texts_of(destination.addresses), 3);
  if (!destination.protocols.empty()) details += ", " + join(texts_of(destination.protocols), "/");
  if (!destination.ports.empty()) details += ' ' + listed(texts_of(destination.ports), 4);
  return fmt::format("{} ({})", destination.name, details);
}

std::optional<AddressRange> address_in(std::string_view line) {
  static const RE2 dotted{R"((?:^|[^\w.=-]|=)(\d{1,3}(?:\.\d{1,3}){3})(?:$|[^\w.]))", RE2::Latin1};
  std::string text;
  if (!RE2::PartialMatch(line, dotted, &text)) return std::nullopt;
  const auto address = AddressRange::parse(text);
  return address ? std::optional{*address} : std::nullopt;
}

bool has(const std::vector<AddressRange>& ranges, const AddressRange& address) {
  return std::ranges::any_of(ranges, [&](const AddressRange& each) { return each.contains(address); });
}

// By the usual way of using each program. What is plainly local, a name with no domain, or a listed address
// is left alone.
bool downloads(std::string_view line, const NetworkPolicy& policy, Instant now) {
  static const RE2 fetch{
      R"(\b(wget|curl|git +clone)\b.*(://[^\s/.]+\.|://\S*\$|\w@[\w-]+\.[\w.-]+:)|\bgit +(pull|fetch)\b|)"
      R"(\b(rsync|scp)\b.*[\s@][\w-]+(\.[\w-]+){2,}:|\buv +(sync|add)\b|)"
      R"(\b(pip[\d.]*|conda|(micro)?mamba|npm) +(env +)?(install|create|update|download)\b|)"
      R"(\b(apptainer|singularity) .*\b(docker|library|oras)://|\binstall\.packages\()",
      RE2::Latin1};
  static const RE2 local{R"(file://|localhost|\b127\.|--no-index|--offline|\.whl\b|(?i:proxy))", RE2::Latin1};
  if (!RE2::PartialMatch(line, fetch) || RE2::PartialMatch(line, local)) return false;
  const auto address = address_in(line);
  return !(address && has(policy.cluster, *address)) && destination_in(line, policy, now) == nullptr;
}

}  // namespace

std::string reach_text(const NetworkPolicy& policy, Instant time) {
  std::vector<std::string> places{"the cluster"};
  for (const Destination& each : policy.destinations) {
    if (each.is_open_at(time)) places.push_back(describe(each));
  }
  return "compute nodes reach only " + listed(places, kMostNamed);
}

const Destination* destination_in(std::string_view line, const NetworkPolicy& policy, Instant time) {
  const auto address = address_in(line);
  if (!address || has(policy.cluster, *address)) return nullptr;
  const Destination* found = nullptr;
  for (const Destination& each : policy.destinations) {
    if (has(each.addresses, *address) && (found == nullptr || !found->is_open_at(time))) found = &each;
  }
  return found;
}

std::string lapse_text(const Destination& exception, Instant now) {
  return fmt::format("the network exception {} {} {}; its contact is {}", describe(exception),
                     exception.is_open_at(now) ? "lapses" : "lapsed", when_text(*exception.until, now),
                     exception.contact);
}

std::vector<Remark> remarks_on_network(std::string_view script, const NetworkPolicy& policy, Instant now,
                                       Instant latest_end) {
  std::vector<Remark> remarks;
  static const RE2 sets_proxy{R"((?i)\b(https?|all)_proxy=\S)", RE2::Latin1};
  bool minds_downloads = true;
  for_each_command_line(script, [&](std::string_view line, std::uint32_t number) {
    if (remarks.size() >= limits::kRemarks) return;
    const Destination* destination = destination_in(line, policy, latest_end);
    if (destination != nullptr && !destination->is_open_at(latest_end)) {
      remarks.push_back({lapse_text(*destination, now), number});
    } else if (RE2::PartialMatch(line, sets_proxy)) {
      minds_downloads = false;
    } else if (minds_downloads && downloads(line, policy, now)) {
      minds_downloads = false;
      remarks.push_back(
          {fmt::format("this may need the internet, and {}; fetch it beforehand on a login node",
                       reach_text(policy, now)),
           number});
    }
  });
  return remarks;
}

}  // namespace allot::advice
