#include "cli/sacct/json_tres.h"

#include <algorithm>

#include "base/text/strings.h"
#include "cli/sacctmgr/show/records.h"

namespace allot::cli::sacct {
namespace {

using json::Writer;

void write_count(Writer& out, std::string_view tres, std::uint64_t count, const TresIds& ids) {
  const auto [type, name] = cut(tres, '/');
  out.text("type", type);
  out.text("name", name.value_or(""));
  out.integer("id", ids.of(tres));
  out.integer("count", count);
}

// One amount, for all the tasks that were measured together.
struct Measure {
  std::string_view tres;
  std::uint64_t count = 0;
  std::uint32_t tasks = 1;
  std::string_view node;  // empty if they were on several
};

// `tasks` is how many the step has in all.
void write_statistics(Writer& out, const std::vector<Measure>& measures, std::uint32_t tasks,
                      const TresIds& ids) {
  constexpr int kNoTask = -2;  // what Slurm prints for a signed number that is not set
  const auto write_each = [&](json::Key key, const auto& holds, const auto& write) {
    out.list(key, [&] {
      for (const Measure& measure : measures) {
        if (holds(measure)) out.object({}, [&] { write(measure); });
      }
    });
  };
  const auto write_whole = [&](const Measure& measure) {
    write_count(out, measure.tres, measure.count, ids);
  };
  const auto write_share = [&](const Measure& measure) {
    write_count(out, measure.tres, measure.count / measure.tasks, ids);
  };
  const auto write_extreme = [&](const Measure& measure) {
    write_whole(measure);
    out.integer("task", tasks == 1 ? 0 : kNoTask);
    out.text("node", measure.node);
  };
  const auto always = [](const Measure&) { return true; };
  write_each("max", always, write_extreme);
  write_each("min", [&](const Measure&) { return tasks == 1; }, write_extreme);
  write_each("average", always, write_share);
  write_each("total", [&](const Measure& measure) { return measure.tasks == tasks; }, write_whole);
}

// In Slurm's units: milliseconds and bytes.
struct Measures {
  std::vector<Measure> in;
  std::vector<Measure> out;
};

Measures measures_of(const Step& step, std::uint32_t tasks) {
  const Usage& usage = step.usage;
  const std::string_view only_node =
      step.placement.size() == 1 ? step.placement.front().node : std::string_view{};
  const auto of_all = [&](std::string_view tres, std::uint64_t count) {
    return Measure{tres, count, tasks, only_node};
  };
  Measure memory = of_all("mem", usage.peak_memory_bytes);
  if (const Share* fullest = share_on(step.placement, step.peak_node)) {
    memory.tasks = std::max(1U, fullest->tasks);
    memory.node = fullest->node;
  }
  const auto cpu_ms = static_cast<std::uint64_t>((usage.user_cpu + usage.system_cpu).count());
  return {{of_all("cpu", cpu_ms), memory, of_all("fs/disk", usage.read_bytes)},
          {of_all("fs/disk", usage.written_bytes)}};
}

}  // namespace

TresIds::TresIds(const Site& site) {
  for (const sacctmgr::Record& tres : sacctmgr::tres_records(site))
    ids_.emplace(tres.name.empty() ? tres.type : tres.type + '/' + tres.name, parse_u32(tres.id).value_or(0));
}

std::uint32_t TresIds::of(std::string_view name) const {
  const auto found = ids_.find(name);
  return found != ids_.end() ? found->second : 0;
}

void write_tres(Writer& out, const Totals& totals, bool billed, const Quantities& named, const TresIds& ids) {
  const auto add = [&](const Resource& resource, std::uint64_t count) {
    if (count != 0) out.object({}, [&] { write_count(out, tres_name(resource), count, ids); });
  };
  using enum Resource::Kind;
  add({cpu}, totals.cpus);
  add({memory}, totals.memory_mib);
  add({node}, totals.nodes);
  if (billed) add({billing}, totals.billing.value_or(totals.cpus));
  add({gpu}, totals.gpus);
  for (const Quantity& each : named) add(each.resource, each.count);
}

void write_usage(Writer& out, const Row& row, const TresIds& ids) {
  const std::uint32_t tasks = std::max(1U, row.size.tasks);
  const Measures measures = row.measured ? measures_of(*row.step, tasks) : Measures{};
  out.object("requested", [&] { write_statistics(out, measures.in, tasks, ids); });
  out.object("consumed", [&] { write_statistics(out, measures.out, tasks, ids); });
}

}  // namespace allot::cli::sacct
