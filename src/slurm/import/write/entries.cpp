#include "slurm/import/write/entries.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "site/text/amounts.h"

namespace allot::slurm {
namespace {

using Kind = Resource::Kind;

// With no exponent.
std::string decimal(double value) {
  std::string text = fmt::format("{}", value);
  return text.find('e') == std::string::npos ? text : fmt::format("{:.15f}", value);
}

}  // namespace

void Entries::raw(std::string_view key, std::string toml) {
  table_->items.push_back({std::string{key}, std::move(toml)});
}

void Entries::text(std::string_view key, std::string_view value, std::string_view usual) {
  if (!value.empty() && value != usual) raw(key, toml_string(value));
}

void Entries::flag(std::string_view key, bool value, bool usual) {
  if (value != usual) raw(key, value ? "true" : "false");
}

void Entries::count(std::string_view key, std::optional<std::uint64_t> value,
                    std::optional<std::uint64_t> usual) {
  if (value && value != usual) raw(key, std::to_string(*value));
}

void Entries::factor(std::string_view key, double value, double usual) {
  if (value != usual) raw(key, decimal(value));
}

void Entries::size(std::string_view key, std::optional<std::uint64_t> mib) {
  if (mib > 0U) text(key, site::spell_size(*mib));
}

void Entries::duration(std::string_view key, std::optional<Seconds> value, std::optional<Seconds> usual) {
  if (value && value != usual) text(key, site::spell_duration(*value));
}

void Entries::names(std::string_view key, const std::vector<std::string>& values) {
  Item& all = list(key);
  for (const std::string& value : values) all.items.push_back({.text = toml_string(value)});
}

void Entries::hosts(std::string_view key, const std::vector<std::string>& values) {
  text(key, compress_hostlist(values));
}

void Entries::command(std::string_view key, const SiteCommand& words) {
  if (words.size() == 1) return text(key, words[0]);
  names(key, words);
  for (Item& word : table_->items.back().items) word.is_vital = true;
}

void Entries::vital(std::string_view key) {
  if (!table_->items.empty() && table_->items.back().key == key) table_->items.back().is_vital = true;
}

Entries Entries::table(std::string_view key) {
  return Entries{table_->items.emplace_back(Item{.key = std::string{key}, .form = Item::Form::table})};
}

Item& Entries::list(std::string_view key) {
  return table_->items.emplace_back(Item{.key = std::string{key}, .form = Item::Form::list});
}

void Entries::by_resource(const std::vector<std::pair<Resource, std::string>>& figures,
                          std::string_view keys) {
  const auto key_of_kind = split(keys, ' ');
  for (const auto& [resource, figure] : figures) {
    const std::string_view key = key_of_kind.at(static_cast<std::size_t>(resource.kind));
    const auto is_named_sibling = [&, kind = resource.kind](const auto& other) {
      return other.first.kind == kind && !other.first.name.empty();
    };
    if (std::ranges::none_of(figures, is_named_sibling)) {
      raw(key, figure);
      continue;
    }
    // The figures are in order of resource.
    const bool is_open = !table_->items.empty() && table_->items.back().key == key;
    (is_open ? Entries{table_->items.back()} : table(key))
        .raw(resource.name.empty() ? "any" : resource.name, figure);
  }
}

void Entries::quantities(const Quantities& amounts) {
  std::vector<std::pair<Resource, std::string>> figures;
  for (const auto& [resource, amount] : amounts)
    figures.emplace_back(resource, resource.kind == Kind::memory ? toml_string(site::spell_size(amount))
                                                                 : std::to_string(amount));
  by_resource(figures, "cpus memory nodes billing gpus licences");
}

void Entries::limits(const Limits& limits) {
  duration("max_time", limits.time);
  table("per_job").quantities(limits.per_job);
  for (const auto& [key, allowance] : {std::pair{"per_user", &limits.per_user},
                                       {"per_account", &limits.per_account},
                                       {"total", &limits.total}}) {
    Entries inner = table(key);
    inner.quantities(allowance->resources);
    inner.count("running_jobs", allowance->running_jobs);
    inner.count("submitted_jobs", allowance->submitted_jobs);
  }
}

void Entries::billing(const std::vector<Weight>& weights) {
  std::vector<std::pair<Resource, std::string>> figures;
  for (const auto& [resource, each] : weights) {
    if (each != (resource.kind == Kind::cpu ? 1 : 0))
      figures.emplace_back(resource, decimal(resource.kind == Kind::memory ? each * 1024 : each));
  }
  table("billing").by_resource(figures, "per_cpu per_gb per_node - per_gpu per_licence");
}

}  // namespace allot::slurm
