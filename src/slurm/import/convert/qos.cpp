// QOS, and the limits that they share with associations.
#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "slurm/import/convert/parts.h"
#include "slurm/import/convert/values.h"

namespace allot::slurm {
namespace {

Result<std::optional<std::uint64_t>> amount_of(const Resource& resource, std::string_view text) {
  if (means_no_limit(text)) return std::nullopt;
  if (resource.kind == Resource::Kind::memory) return memory_mib(text);
  return whole_number(text);
}

// A later setting changes only the resources that it names.
void read_resources(Fields& fields, std::string_view key, Quantities& limits) {
  for (const Setting* setting : fields.take_all(key)) {
    for (const std::string& item : items_of(setting->value)) {
      const auto [name, amount] = cut(item, '=');
      const auto resource = parse_tres_name(trim(name));
      if (!amount) return fields.refuse(*setting, "write it as in cpu=64,mem=256G");
      if (!resource) {
        fields.omit(*setting, Loss::scheduling, "allot does not count that resource", item);
        continue;
      }
      const auto most = amount_of(*resource, trim(*amount));
      if (!most) return fields.refuse(*setting, most.error().message);
      set_count(limits, *resource, *most);
    }
  }
}

void read_flags(Fields& fields, Qos& qos) {
  std::vector<std::string> flags;
  const Setting* setting = read_name_list(fields, "Flags", flags);
  for (const std::string& flag : flags) {
    if (flag == "partitiontimelimit") {
      qos.over_partition_time = true;
    } else if (flag == "partitionmaxnodes") {
      qos.over_partition_nodes = true;
    } else if (flag == "denyonlimit") {
      qos.deny_on_limit = true;
    } else if (flag == "relative") {
      qos.limits = {.time = qos.limits.time};
      fields.omit(*setting, Loss::scheduling,
                  "allot has no limits in percent, so the QOS keeps only its max_time", "Relative");
    } else if (flag != "partitionqos") {
      const std::size_t at = to_lower(setting->value).find(flag);
      fields.omit(*setting, Loss::scheduling, "allot's QOS have no such flag",
                  at != std::string::npos ? setting->value.substr(at, flag.size()) : flag);
    }
  }
}

void read_preemption(Conversion& conversion, Fields& fields, const Regime& regime, Qos& qos) {
  if (regime.preemption != Regime::Preemption::by_qos)
    return fields.omit_all("Preempt PreemptMode GraceTime", Loss::none,
                           "it has no effect without preempt/qos");
  if (const Setting* victims = read_name_list(fields, "Preempt", qos.preempts))
    fields.keep_known(*victims, qos.preempts, conversion.qos, kNoSuchQos);
  if (!means_no_limit(fields.record().value("GraceTime"))) fields.read("GraceTime", qos.grace, seconds);
  qos.preempt_mode = regime.preempt_mode;
  const Setting* mode = fields.take("PreemptMode");
  if (mode == nullptr || is_among("cluster", mode->value)) return;
  qos.preempt_mode = preempt_mode(mode->value).value_or(PreemptMode::off);
  for (const std::string& item : items_of(mode->value)) {
    if (!preempt_mode(item)) fields.omit(*mode, Loss::scheduling, kNoSuspending, item);
  }
}

Qos qos_of(Conversion& conversion, const Regime& regime, const Record& record) {
  Fields fields{conversion, Subject::Kind::qos, record};
  Qos qos{.name = to_lower(record.name)};
  const Setting* description = fields.take("Description");
  if (description != nullptr && description->value != qos.name && description->value != "Normal QOS default")
    qos.description = description->value;
  if (std::optional<std::uint32_t> priority; fields.read("Priority", priority, count_limit))
    qos.priority = priority.value_or(0);
  if (!means_no_limit(record.value("UsageFactor"))) fields.read("UsageFactor", qos.usage_factor, real_number);
  read_limits(fields, qos.limits, conversion.traits.enforces_limits);
  read_flags(fields, qos);
  read_preemption(conversion, fields, regime, qos);
  fields.take_all("UsageFactor GraceTime");  // those that were cleared
  fields.finish();
  return qos;
}

}  // namespace

void read_limits(Fields& fields, Limits& limits, bool enforced) {
  for (const Setting& setting : fields.record().settings) {
    const bool is_limit =
        setting.key.starts_with("Max") || setting.key.starts_with("Grp") || setting.key == "MinTRESPerJob";
    if (!is_limit || enforced) continue;
    for (const Setting* each : fields.take_all(setting.key))
      fields.omit(*each, Loss::behaviour,
                  "Slurm does not enforce it, since AccountingStorageEnforce lacks `limits`");
  }
  fields.read("MaxWall", limits.time, time_limit);
  read_resources(fields, "MaxTRESPerJob", limits.per_job);
  fields.read("MaxJobs MaxJobsPerUser", limits.per_user.running_jobs, count_limit);
  fields.read("MaxSubmitJobs MaxSubmitJobsPerUser", limits.per_user.submitted_jobs, count_limit);
  read_resources(fields, "MaxTRESPerUser", limits.per_user.resources);
  fields.read("MaxJobsPerAccount", limits.per_account.running_jobs, count_limit);
  fields.read("MaxSubmitJobsPerAccount", limits.per_account.submitted_jobs, count_limit);
  read_resources(fields, "MaxTRESPerAccount", limits.per_account.resources);
  fields.read("GrpJobs", limits.total.running_jobs, count_limit);
  fields.read("GrpSubmitJobs", limits.total.submitted_jobs, count_limit);
  read_resources(fields, "GrpTRES", limits.total.resources);
}

const Setting* read_name_list(Fields& fields, std::string_view key, std::vector<std::string>& list) {
  const auto settings = fields.take_all(key);
  for (const Setting* setting : settings) {
    const std::vector<std::string> items = items_of(to_lower(setting->value));
    if (items.empty() || (items[0][0] != '+' && items[0][0] != '-') || items[0] == "-1") list.clear();
    for (const std::string& item : items) {
      if (item[0] == '-') std::erase(list, item.substr(1));
      if (item[0] != '-') list.push_back(item.substr(item[0] == '+' ? 1 : 0));
    }
  }
  drop_repeats(list);
  return settings.empty() ? nullptr : settings.back();
}

void convert_qos(Conversion& conversion, const Regime& regime) {
  std::vector<Qos>& all = conversion.site.qos;
  conversion.qos.emplace(kNormalQos);
  for (const Record& record : conversion.records->qos) conversion.qos.insert(to_lower(record.name));
  Names victims;
  for (const Record& record : conversion.records->qos) {
    all.push_back(qos_of(conversion, regime, record));
    victims.insert(all.back().preempts.begin(), all.back().preempts.end());
  }
  if (victims.contains(kNormalQos) && named(all, kNormalQos) == nullptr)
    all.push_back({.name = std::string{kNormalQos}, .preempt_mode = regime.preempt_mode});
  for (Qos& qos : all) {
    if (!victims.contains(qos.name) || qos.preempt_mode == PreemptMode::requeue) qos.preempt_mode.reset();
  }
}

}  // namespace allot::slurm
