#include "web/json.h"

#include <algorithm>

#include "web/json_writer.h"
#include "words/slurm_words.h"

namespace allot::web {
namespace {

using namespace overview;

// By NodeLook, and by Closure::Kind.
constexpr std::array<std::string_view, 8> kLookNames{"idle", "mixed", "allocated", "drained",
                                                     "down", "off",   "booting",   "reserved"};
constexpr std::array<std::string_view, 3> kClosureNames{"reservation", "maintenance", "owners"};
constexpr double kHundred = 100;
constexpr double kBytesPerMib = 1 << 20;

using Text = std::optional<std::string_view>;

Text unless_empty(std::string_view text) { return text.empty() ? std::nullopt : Text{text}; }
Text unless_public(std::string_view text, const Reader& reader) {
  return reader.is_public ? std::nullopt : unless_empty(text);
}

// A value from a newer controller is taken for the first.
template <class Enum, std::size_t kCount>
std::string_view name_in(const std::array<std::string_view, kCount>& names, Enum value) {
  return names.at(number(value) < kCount ? number(value) : 0);
}

// Slurm's plugins can put any text into a reason, and only its codes are single words.
std::string_view reason_for(std::string_view reason, const Reader& reader) {
  if (!reader.is_public) return reason;
  const std::string_view code = reason.substr(0, reason.find(','));
  const auto is_letter = [](char each) { return (each | ' ') >= 'a' && (each | ' ') <= 'z'; };
  return std::ranges::all_of(code, is_letter) ? code : "Other";
}

std::optional<Instant> end_of(Window window) {
  return window.end == Instant::max() ? std::nullopt : std::optional{window.end};
}

std::optional<double> from_hundredths(std::optional<std::uint64_t> amount) {
  return amount ? std::optional{static_cast<double>(*amount) / kHundred} : std::nullopt;
}

template <class Members>
std::string document(const Members& write_members) {
  JsonWriter out;
  out.object([&] { write_members(out); });
  return std::move(out).take();
}

template <class Body, class Members>
std::string document(const Stamped<Body>& stamped, const Members& write_members) {
  return document([&](JsonWriter& out) {
    out.member("time", stamped.time).member("gaps", stamped.gaps);
    write_members(out, stamped.body);
  });
}

void write_amounts(JsonWriter& out, std::string_view key, const Amounts& amounts) {
  out.member(key, [&] {
    out.object([&] {
      out.member("cpus", amounts.cpus).member("memory_mib", amounts.memory_mib).member("gpus", amounts.gpus);
    });
  });
}

void write_load(JsonWriter& out, Load load) {
  out.member("running_jobs", load.running).member("pending_jobs", load.pending);
}

void write_line(JsonWriter& out, const JobLine& line, const Reader& reader) {
  out.member("id", line.id).member("link", line.link).member("name", unless_public(line.name, reader));
  out.member("user", unless_public(line.user, reader)).member("partition", line.partition);
  out.member("state", line.state).member("reason", unless_empty(reason_for(line.reason, reader)));
  out.member("nodes", line.nodes).member("node_list", unless_empty(line.node_list));
  write_amounts(out, "asked", line.asked);
  out.member("time_limit_s", line.time_limit).member("submit_time", line.submitted);
  out.member("start_time", line.start).member("end_time", line.end);
  out.member("efficiency", [&] {
    const auto& used = line.efficiency;
    if (!used) return out.value(std::nullopt);
    out.object([&] {
      out.member("cpu", used->cpu).member("memory", used->memory);
      out.member("time", used->time).member("gpu", used->gpu);
    });
  });
}

void write_lines(JsonWriter& out, std::string_view key, const std::vector<JobLine>& lines,
                 const Reader& reader) {
  out.objects(key, lines, [&](const JobLine& line) { write_line(out, line, reader); });
}

void write_group(JsonWriter& out, const JobLine& line, const Reader& reader) {
  write_line(out, line, reader);
  out.member("tasks", [&] {
    if (line.tasks.empty()) return out.value(std::nullopt);
    out.object([&] {
      for (const Count& each : line.tasks) out.member(each.name, each.jobs);
    });
  });
}

void write_partition(JsonWriter& out, const PartitionView& partition) {
  out.member("name", partition.name).member("default", partition.is_default);
  out.member("max_time_s", partition.max_time);
  write_amounts(out, "total", partition.total);
  write_amounts(out, "allocated", partition.allocated);
  write_load(out, partition.load);
  out.objects("switches", partition.switches, [&](const SwitchGroup& group) {
    out.member("name", unless_empty(group.name)).member("nodes", group.nodes);
  });
}

void write_row(JsonWriter& out, const PlanRow& row, const Reader& reader) {
  out.member("node", row.node.name).member("state", name_in(kLookNames, row.node.look));
  out.member("cpus", row.node.cpus).member("room_cpus", row.vacant_cpus);
  out.objects("stays", row.stays, [&](const Stay& stay) {
    out.member("link", stay.link).member("name", unless_public(stay.name, reader));
    out.member("user", unless_public(stay.user, reader));
    out.member("mine", !reader.is_public && stay.owner == reader.user).member("planned", stay.planned);
    out.member("start_time", stay.window.start)
        .member("end_time", end_of(stay.window))
        .member("cpus", stay.cpus);
  });
  out.objects("closures", row.closures, [&](const Closure& closure) {
    out.member("name", unless_public(closure.name, reader))
        .member("kind", name_in(kClosureNames, closure.kind));
    out.member("start_time", closure.window.start).member("end_time", end_of(closure.window));
  });
}

// A point, or a time at which there is none.
struct Slot {
  Instant time;
  const HistoryPoint* point = nullptr;
};

std::vector<Slot> slots_of(const HistorySeries& series) {
  std::vector<Slot> slots;
  for (const HistoryPoint& point : series.points) {
    if (const HistoryPoint* before = slots.empty() ? nullptr : slots.back().point;
        before != nullptr && unix_seconds(point.time) > unix_seconds(before->time + before->period))
      slots.push_back({before->time + before->period});
    slots.push_back({point.time, &point});
  }
  return slots;
}

// Samples are totals, and the page shows what was used between one and the next.
void write_samples(JsonWriter& out, const NodeSamples& node, const Run& run) {
  std::vector<std::pair<Sample, Sample>> spans;
  Sample before;
  for (const Sample& sample : node.samples) {
    if (sample.since_start > before.since_start) spans.emplace_back(std::exchange(before, sample), sample);
  }
  const auto busy = [](const std::pair<Sample, Sample>& span, Millis from, Millis to) {
    const Millis length = span.second.since_start - span.first.since_start;
    return std::max(0.0, static_cast<double>((to - from).count()) / static_cast<double>(length.count()));
  };
  const Share* share = share_on(run.placement, node.node);
  out.member("node", node.node);
  write_amounts(
      out, "has",
      share != nullptr ? Amounts{share->cpus.size(), share->memory_mib, share->gpus.size()} : Amounts{});
  out.column("times", spans, [&](const auto& span) { return run.start + span.second.since_start; });
  out.column("busy_cpus", spans,
             [&](const auto& span) { return busy(span, span.first.cpu, span.second.cpu); });
  out.column("memory_mib", spans,
             [](const auto& span) { return static_cast<double>(span.second.memory_bytes) / kBytesPerMib; });
  if (!before.gpu_busy) {
    out.member("busy_gpus", std::nullopt);
    return;
  }
  out.column("busy_gpus", spans, [&](const auto& span) {
    return busy(span, span.first.gpu_busy.value_or(Millis{0}), span.second.gpu_busy.value_or(Millis{0}));
  });
}

void write_billing(JsonWriter& out, const Billing& billing) {
  out.member("days", billing.days).member("mine_hours", billing.own_hours);
  out.objects("accounts", billing.accounts, [&](const AccountHours& account) {
    out.member("name", account.name).member("hours", account.hours);
  });
}

}  // namespace

Response response_of(const Failure& failure) {
  Response response = response_of(document([&](JsonWriter& out) { out.member("error", failure.message); }));
  response.status = failure.status;
  return response;
}

std::string json_of(const SiteView& site, std::string_view engine, Seconds refresh, const Reader& reader) {
  return document([&](JsonWriter& out) {
    out.member("name", site.name).member("engine", engine).member("public", reader.is_public);
    out.member("user", unless_public(reader.name, reader));
    out.member("administrator", site.administrator && !reader.is_public);
    out.member("support", unless_public(site.support, reader)).member("refresh_s", refresh);
  });
}

std::string json_of(const Stamped<ClusterView>& cluster, const Reader& reader) {
  return document(cluster, [&](JsonWriter& out, const ClusterView& view) {
    write_amounts(out, "total", view.total);
    write_amounts(out, "allocated", view.allocated);
    write_load(out, view.load);
    out.objects("nodes", view.nodes, [&](const NodeCell& node) {
      out.member("name", node.name).member("state", name_in(kLookNames, node.look));
      out.member("cpus", node.cpus).member("allocated_cpus", node.allocated_cpus);
    });
    out.objects("partitions", view.partitions,
                [&](const PartitionView& each) { write_partition(out, each); });
    out.objects("reasons", view.reasons, [&](const Count& each) {
      out.member("reason", reason_for(each.name, reader)).member("jobs", each.jobs);
    });
    write_lines(out, "waiting", view.waiting, reader);
    write_lines(out, "running", view.running, reader);
  });
}

std::string json_of(const Stamped<PlanView>& plan, const Reader& reader) {
  return document(plan, [&](JsonWriter& out, const PlanView& view) {
    out.member("partition", view.partition).member("partitions", view.partitions);
    out.member("node_count", view.node_count).member("from", view.from);
    out.objects("rows", view.rows, [&](const PlanRow& row) { write_row(out, row, reader); });
    out.member("free", [&] {
      out.object([&] {
        out.column("times", view.free, &FreeStep::time).column("cpus", view.free, &FreeStep::cpus);
      });
    });
    out.objects("room", view.vacancies, [&](const Vacancy& each) {
      out.member("time_limit_s", each.time_limit).member("whole_nodes", each.whole_nodes);
      out.member("cpus", each.cpus).member("most_cpus_on_a_node", each.most_cpus_on_a_node);
    });
  });
}

std::string json_of(const Stamped<NodeView>& node, const Reader& reader) {
  return document(node, [&](JsonWriter& out, const NodeView& view) {
    out.member("name", view.name).member("state", name_in(kLookNames, view.look));
    out.member("reason", unless_public(view.reason, reader)).member("partitions", view.partitions);
    out.member("features", view.features).member("switch", unless_empty(view.leaf_switch));
    write_amounts(out, "total", view.total);
    write_amounts(out, "allocated", view.allocated);
    out.member("load", from_hundredths(view.load_hundredths));
    out.member("available_memory_mib", view.available_memory_mib);
    write_lines(out, "jobs", view.jobs, reader);
  });
}

std::string json_of(const Stamped<HistorySeries>& history, bool is_of_node) {
  return document(history, [&](JsonWriter& out, const HistorySeries& series) {
    using P = HistoryPoint;
    const std::vector<Slot> slots = slots_of(series);
    const auto amount = [](const Slot& slot, auto member) {
      return slot.point != nullptr ? std::optional<std::uint64_t>{slot.point->*member} : std::nullopt;
    };
    const auto wholes = [&](std::string_view key, auto member, bool is_known = true) {
      out.column(key, slots,
                 [&](const Slot& slot) { return is_known ? amount(slot, member) : std::nullopt; });
    };
    const auto hundredths = [&](std::string_view key, auto member) {
      out.column(key, slots, [&](const Slot& slot) { return from_hundredths(amount(slot, member)); });
    };
    out.column("times", slots, &Slot::time);
    hundredths("cpus", &P::cpus);
    hundredths("allocated_cpus", &P::allocated_cpus);
    hundredths("busy_cpus", &P::busy_cpus);
    hundredths("load", &P::load);
    wholes("memory_mib", &P::memory_mib);
    wholes("allocated_memory_mib", &P::allocated_memory_mib);
    wholes("available_memory_mib", &P::available_memory_mib);
    hundredths("gpus", &P::gpus);
    hundredths("allocated_gpus", &P::allocated_gpus);
    hundredths("busy_gpus", &P::busy_gpus);
    wholes("received_bytes_per_s", &P::received_bytes_per_s);
    wholes("sent_bytes_per_s", &P::sent_bytes_per_s);
    hundredths("nodes_up", &P::nodes_up);
    hundredths("nodes_off", &P::nodes_off);
    hundredths("nodes_out", &P::nodes_out);
    wholes("running_jobs", &P::running_jobs, !is_of_node);
    wholes("pending_jobs", &P::pending_jobs, !is_of_node);
  });
}

std::string json_of(const Stamped<JobList>& jobs, const Reader& reader) {
  return document(jobs, [&](JsonWriter& out, const JobList& list) {
    out.objects("jobs", list.jobs, [&](const JobLine& line) { write_group(out, line, reader); });
    out.member("from", list.from).member("more", list.more);
    write_load(out, list.load);
  });
}

std::string json_of(const Stamped<JobDetails>& job, const Reader& reader) {
  return document(job, [&](JsonWriter& out, const JobDetails& details) {
    const auto& [line, record] = details.view;
    const bool has_run = record.run && line.tasks.empty();
    out.member("job", [&] { out.object([&] { write_group(out, details.view.line, reader); }); });
    out.member("mine", record.user() == reader.user)
        .member("account", unless_empty(record.request().account));
    out.member("qos", unless_empty(record.request().qos)).member("work_dir", record.request().work_dir);
    out.member("exit_code", unless_empty(has_run && record.settled() ? exit_text(record.outcome->exit) : ""));
    out.member("node_names", has_run ? node_names(record.run->placement) : std::vector<std::string>{});
    out.column("actions", details.actions, [](Action action) { return name_in(kActionNames, action); });
    out.objects("samples", details.samples,
                [&](const NodeSamples& node) { write_samples(out, node, *details.view.job.run); });
  });
}

std::string json_of(const Stamped<UsageView>& usage, const Reader& reader) {
  return document(usage, [&](JsonWriter& out, const UsageView& view) {
    out.objects("shares", view.shares, [&](const ShareLine& row) {
      out.member("account", row.account).member("user", unless_empty(row.user)).member("mine", row.mine);
      out.member("depth", row.depth).member("share", row.share).member("usage", row.usage);
      out.member("usage_hours", row.usage_hours).member("factor", row.factor);
    });
    out.member("billing", [&] { out.object([&] { write_billing(out, view.billing); }); });
    if (!view.has_waste) {
      out.member("waste", std::nullopt);
      return;
    }
    out.objects("waste", view.waste, [&](const Waste& each) {
      write_line(out, each.job, reader);
      out.member("wasted_hours", each.hours);
    });
  });
}

std::string json_of(const LogPart& log) {
  return document([&](JsonWriter& out) {
    out.member("path", unless_empty(log.path)).member("missing", unless_empty(log.missing));
    out.member("has_error_file", log.has_error_file).member("text", log.text);
    out.member("attempt", log.attempt);
    out.member("offset", log.offset).member("next_offset", log.offset + log.text.size());
  });
}

}  // namespace allot::web
