#include "guide/phrases.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text/hostlist.h"
#include "base/text/strings.h"

namespace allot::guide {
namespace {

using std::chrono::days;

constexpr std::size_t kMostNames = 8;
constexpr std::size_t kLongestHostList = 64;
constexpr std::array kDays{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

std::string clock_text(Seconds since_midnight) {
  const auto minutes = std::chrono::floor<Minutes>(since_midnight).count();
  return fmt::format("{:02}:{:02}", minutes / 60, minutes % 60);
}

std::string days_text(std::uint8_t bits) {
  Names names;
  for (std::size_t day = 0; day < kDays.size(); ++day) {
    if ((bits >> day & 1U) != 0) names.emplace_back(kDays.at(day));
  }
  if (names.size() == kDays.size()) return "every day";
  const unsigned run = bits == 0 ? 0 : bits >> std::countr_zero(bits);
  return names.size() > 2 && (run & (run + 1)) == 0 ? names.front() + " to " + names.back()
                                                    : advice::listed(names);
}

Text amounts_text(Texts items, const Quantities& quantities) {
  const std::size_t total = items.size() + quantities.size();
  for (const Quantity& each : quantities) {
    if (items.size() < kMostNames) items.push_back(quantity_text(each));
  }
  return total > items.size() ? series(items, " and ", total) : joined(items, ", ");
}

Text allowance_text(const Allowance& allowance) {
  Texts jobs;
  if (allowance.running_jobs) jobs.emplace_back(counted(*allowance.running_jobs, "running job"));
  if (allowance.submitted_jobs) jobs.emplace_back(counted(*allowance.submitted_jobs, "submitted job"));
  return amounts_text(std::move(jobs), allowance.resources);
}

}  // namespace

std::string size_text(std::uint64_t mib) {
  constexpr std::uint64_t kStep = 1024;
  if (mib > 0 && mib % (kStep * kStep) == 0) return fmt::format("{} TB", mib / kStep / kStep);
  if (mib > 0 && mib % kStep == 0) return fmt::format("{} GB", mib / kStep);
  return fmt::format("{} MB", mib);
}

std::string length_text(Seconds length) {
  const auto seconds = static_cast<std::uint64_t>(std::max(length, Seconds{0}).count());
  if (length >= days{2} && length % days{1} == Seconds{0}) return counted(seconds / 3600 / 24, "day");
  Names parts;
  if (seconds >= 3600) parts.push_back(counted(seconds / 3600, "hour"));
  if (seconds / 60 % 60 > 0) parts.push_back(counted(seconds / 60 % 60, "minute"));
  if (seconds % 60 > 0 || parts.empty()) parts.push_back(counted(seconds % 60, "second"));
  return join(parts, " ");
}

std::string day_text(LocalTime time) {
  const std::chrono::year_month_day date{std::chrono::floor<days>(time)};
  return fmt::format("{}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::string moment_text(LocalTime time) {
  const auto day = std::chrono::floor<days>(time);
  return fmt::format("{} {} at {}", kDays.at(std::chrono::weekday{day}.iso_encoding() - 1), day_text(time),
                     clock_text(time - day));
}

std::string end_text(LocalTime time) {
  return time == std::chrono::floor<days>(time) ? "the end of " + day_text(time - days{1})
                                                : moment_text(time);
}

std::string hours_text(const WeeklyHours& hours) {
  if (hours.from == Seconds{0} && hours.until % days{1} == Seconds{0})
    return days_text(hours.days) + ", all day";
  return fmt::format("{}, {} to {}{}", days_text(hours.days), clock_text(hours.from), clock_text(hours.until),
                     hours.until <= hours.from ? " the next day" : "");
}

Text series(const Texts& items, const char* last, std::size_t total) {
  Text all;
  const std::size_t more = total > items.size() ? total - items.size() : 0;
  for (const Text& item : items) {
    if (&item != items.data()) all += &item == &items.back() && more == 0 ? last : ", ";
    all += item;
  }
  if (more > 0) all += last + advice::figure(static_cast<double>(more)) + " more";
  return all;
}

Text some_of(const Names& names, const char* last, std::size_t total) {
  Texts items;
  for (std::size_t at = 0; at < std::min(names.size(), kMostNames); ++at) items.push_back(name(names[at]));
  return series(items, last, std::max(total, names.size()));
}

Text labelled(std::string_view noun, const Names& names, std::size_t total) {
  if (names.empty()) return {};
  return say("{}{} {}", {std::string(noun), std::max(total, names.size()) > 1 ? "s" : "",
                         some_of(names, " and ", total)});
}

Text joined(const Texts& items, const char* separator) {
  Text all;
  for (const Text& item : items) {
    if (!all.empty() && !item.empty()) all += separator;
    all += item;
  }
  return all;
}

Text hosts_text(const Names& hosts) {
  if (const std::string all = compress_hostlist(hosts); all.size() <= kLongestHostList) return name(all);
  Names first{hosts.front()};
  constexpr std::size_t kMostTried = 128;
  while (first.size() < std::min(hosts.size(), kMostTried) &&
         compress_hostlist(first).size() < kLongestHostList / 2)
    first.push_back(hosts[first.size()]);
  return series({name(compress_hostlist(first))}, " and ", hosts.size() - first.size() + 1);
}

Text quantity_text(const Quantity& quantity) {
  const auto& [resource, count] = quantity;
  switch (resource.kind) {
    case Resource::Kind::cpu: return counted(count, "CPU");
    case Resource::Kind::memory: return size_text(count) + " of memory";
    case Resource::Kind::node: return counted(count, "node");
    case Resource::Kind::billing: return fmt::format("a billing of {}", count);
    case Resource::Kind::gpu: return counted(count, resource.name.empty() ? "GPU" : resource.name + " GPU");
    case Resource::Kind::licence: break;
  }
  return counted(count, resource.name + " licence");
}

Text limits_text(const Limits& limits, const char* all) {
  const auto scope = [](const char* whose, const Text& amounts) {
    return amounts.empty() ? Text{} : say("{}: {}", {whose, amounts});
  };
  const Texts time = limits.time ? Texts{length_text(*limits.time)} : Texts{};
  return joined(
      {scope("each job", amounts_text(time, limits.per_job)),
       scope("each user", allowance_text(limits.per_user)),
       scope("each account", allowance_text(limits.per_account)), scope(all, allowance_text(limits.total))},
      "; ");
}

void add_first_rows(Section& section, Table table, std::size_t total, const char* command) {
  const std::size_t shown = table.rows.size();
  section.add(std::move(table));
  if (total <= shown) return;
  section.add(say("These are {} of {}. `{}` lists them all.",
                  {std::to_string(shown), advice::figure(static_cast<double>(total)), command}));
}

}  // namespace allot::guide
