// Tables that give a figure for each resource: limits, and billing weights.
#include "site/bounds.h"
#include "site/read/parts.h"
#include "site/text/amounts.h"

namespace allot::site {
namespace {

using Kind = Resource::Kind;
using Take = std::function<void(const Resource&, const Value&)>;

// GPUs have one figure, or a table by model in which `any` stands for all. Licences have a table by name.
void each_by_name(Section& section, std::string_view key, Kind kind, const Take& take) {
  Draft& draft = section.draft();
  const Value* value = section.find(key);
  if (value == nullptr) return;
  if (value->kind != Value::Kind::table) {
    if (kind == Kind::gpu) return take({kind}, *value);
    return section.refuse(*value, {"licences go by name", "write it as in { matlab = 2 }"});
  }
  if (value->items.size() > bounds::kRules)
    return section.refuse(*value, {"the table is too long", "list fewer"});
  for (const Value& entry : value->items) {
    const bool of_any_model = kind == Kind::gpu && entry.key == "any";
    section.note(entry, of_any_model ? std::string{key} : std::string{key} + '.' + entry.key);
    if (of_any_model) {
      take({kind}, entry);
    } else if (draft.resolve(kind == Kind::gpu ? draft.gpu_models : draft.licences, entry.key,
                             entry.key_place)) {
      take({kind, entry.key}, entry);
    }
  }
}

void read_quantities(Section& section, Quantities& quantities) {
  const Take take = [&](const Resource& resource, const Value& value) {
    std::optional<std::uint64_t> most;
    if (resource.kind == Kind::memory) section.take(value, most, or_unlimited<size_mib>);
    if (resource.kind != Kind::memory) section.take(value, most, or_unlimited<count>);
    set_count(quantities, resource, most);
  };
  for (const auto& [key, kind] : {std::pair{"cpus", Kind::cpu}, std::pair{"memory", Kind::memory},
                                  std::pair{"nodes", Kind::node}, std::pair{"billing", Kind::billing}}) {
    if (const Value* value = section.find(key)) take({kind}, *value);
  }
  each_by_name(section, "gpus", Kind::gpu, take);
  each_by_name(section, "licences", Kind::licence, take);
}

void read_weights(Section& section, std::vector<Weight>& weights) {
  const Take take = [&](const Resource& resource, const Value& value) {
    double each = 0;
    if (!section.take(value, each, factor)) return;
    std::erase_if(weights, [&](const Weight& weight) { return weight.resource == resource; });
    weights.push_back({resource, resource.kind == Kind::memory ? each / 1024 : each});
  };
  if (weights.empty()) weights.push_back({{Kind::cpu}, 1});
  for (const auto& [key, kind] : {std::pair{"per_cpu", Kind::cpu}, std::pair{"per_gb", Kind::memory},
                                  std::pair{"per_node", Kind::node}}) {
    if (const Value* value = section.find(key)) take({kind}, *value);
  }
  each_by_name(section, "per_gpu", Kind::gpu, take);
  each_by_name(section, "per_licence", Kind::licence, take);
  std::sort(weights.begin(), weights.end(),
            [](const Weight& a, const Weight& b) { return a.resource < b.resource; });
}

}  // namespace

void read_allowance(Section& section, std::string_view key, Allowance& allowance) {
  section.read_table(key, [&](Section& table) {
    table.read("running_jobs", allowance.running_jobs, or_unlimited<count>);
    table.read("submitted_jobs", allowance.submitted_jobs, or_unlimited<count>);
    read_quantities(table, allowance.resources);
    if (allowance.running_jobs && allowance.submitted_jobs &&
        *allowance.running_jobs > *allowance.submitted_jobs) {
      table.draft().findings.warning(table.place("running_jobs"),
                                     "running_jobs is above submitted_jobs, which counts running jobs too",
                                     "raise submitted_jobs");
    }
  });
}

void read_own_limits(Section& section, Limits& limits) {
  section.read("max_time", limits.time, or_unlimited<time_limit>);
  section.read_table("per_job", [&](Section& table) { read_quantities(table, limits.per_job); });
  read_allowance(section, "per_user", limits.per_user);
}

void read_billing(Section& section, std::vector<Weight>& weights) {
  section.read_table("billing", [&](Section& table) { read_weights(table, weights); });
}

}  // namespace allot::site
