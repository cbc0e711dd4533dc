#include "core/policy/ranges.h"

#include "model/job/request.h"
#include "model/limits.h"

namespace allot::core {
namespace {

using Fault = std::optional<std::string>;

constexpr Seconds kLongestGrace = std::chrono::days{365};
constexpr Seconds kDay = std::chrono::days{1};
constexpr double kLargestFactor = 1e9;

Fault first_failed(std::initializer_list<std::pair<bool, const char*>> checks) {
  for (const auto& [holds, otherwise] : checks) {
    if (!holds) return otherwise;
  }
  return std::nullopt;
}

// Lists of names are written with commas, and tables with bars.
std::pair<bool, const char*> good_name(const std::string& name) {
  const auto is_bad = [](unsigned char each) {
    return each < ' ' || each == ',' || each == '|' || each == 0x7f;
  };
  return {
      !name.empty() && name.size() <= limits::kNameBytes && std::none_of(name.begin(), name.end(), is_bad),
      "a name must have 1 to 1024 bytes, and no comma, bar or control character"};
}

std::pair<bool, const char*> good_time(std::optional<Minutes> time) {
  return {is_time_limit(time), "a time limit must be a minute or more"};
}
std::pair<bool, const char*> good_grace(Seconds grace) {
  return {grace >= Seconds{0} && grace <= kLongestGrace, "a grace time must be no more than a year"};
}
std::pair<bool, const char*> undeclared(std::uint32_t line) {
  return {line == 0, "only the site file can declare"};
}
bool is_factor(double factor) { return factor >= 0 && factor <= kLargestFactor; }

Fault fault_of(const Partition& each) {
  return first_failed({
      good_name(each.name),
      undeclared(each.line),
      good_time(each.max_time),
      good_time(each.default_time),
      good_grace(each.grace),
      {each.state <= PartitionState::inactive && each.preempt_mode <= PreemptMode::requeue,
       "no such state or mode"},
      {each.max_memory_per_cpu_mib != 0U && each.max_memory_per_node_mib != 0U,
       "a limit on memory must be above 0"},
      {each.min_nodes <= each.max_nodes.value_or(each.min_nodes), "MinNodes is more than MaxNodes"},
      {std::all_of(each.billing.begin(), each.billing.end(),
                   [](const Weight& weight) { return is_factor(weight.each); }),
       "a billing weight is out of range"},
  });
}

Fault fault_of(const Qos& each) {
  return first_failed({good_name(each.name),
                       undeclared(each.line),
                       good_time(each.limits.time),
                       good_grace(each.grace),
                       {is_factor(each.usage_factor), "the usage factor is out of range"}});
}

Fault fault_of(const Account& each) {
  return first_failed({good_name(each.name), undeclared(each.line), good_time(each.entitlement.limits.time)});
}

Fault fault_of(const Membership& each) {
  return first_failed({good_name(each.name),
                       undeclared(each.line),
                       good_time(each.entitlement.limits.time),
                       {is_instant(each.until), "a date is out of range"}});
}

Fault fault_of(const User& each) {
  return first_failed({good_name(each.name), undeclared(each.line), good_time(each.exception.time)});
}

Fault fault_of(const Reservation& each) {
  const auto& hours = each.weekly;
  return first_failed({
      good_name(each.name),
      undeclared(each.line),
      {is_instant(each.start) && is_instant(each.end), "a date is out of range"},
      {each.start < each.end.value_or(Instant::max()), "the reservation would end before it begins"},
      {!each.nodes.empty() || each.node_count > 0, "a reservation needs nodes"},
      {!hours || (hours->from >= Seconds{0} && hours->from < kDay && hours->until >= Seconds{0} &&
                  hours->until <= kDay),
       "the hours of a reservation must lie within a day"},
  });
}

Fault fault_of(const Removal& each) {
  return first_failed({{each.object.kind <= ObjectName::Kind::reservation, "no such kind of object"}});
}
Fault fault_of(const PartitionStateChange& each) {
  return first_failed({{each.state <= PartitionState::inactive, "no such state"}});
}

}  // namespace

Fault out_of_range(const Amendment& amendment) {
  return std::visit([](const auto& each) { return fault_of(each); }, amendment);
}

}  // namespace allot::core
