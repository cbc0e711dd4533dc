#include "cli/scontrol/site/json_records.h"

#include <algorithm>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "base/version.h"
#include "cli/common/accounts_of_host.h"
#include "cli/json/site.h"
#include "cli/json/values.h"
#include "cli/listing/node_measures.h"

namespace allot::cli::scontrol {
namespace {

using json::Writer;

void write_hardware(Writer& out, const Node& node) {
  out.integer("boards", 1);
  out.integer("sockets", node.sockets);
  out.integer("cores", node.cores_per_socket);
  out.integer("threads", node.threads_per_core);
  out.integer("cpus", node.cpus());
  out.integer("effective_cpus", node.cpus());
  out.integer("real_memory", node.memory_mib);
  out.integer("temporary_disk", node.tmp_disk_mib);
  out.texts("features", node.features);
  out.texts("active_features", node.features);
  out.text("gres", gres_text(node));
  out.text("comment", node.description);
  out.text("extra", extra_text(node));
}

void write_vitals(Writer& out, const NodeView& view) {
  const auto& host = view.state->host;
  out.text("architecture", host ? host->architecture : "");
  out.text("operating_system", host ? host->system : "");
  json::instant(out, "boot_time", host ? std::optional{host->booted} : std::nullopt);
  out.integer("cpu_load", measures::load_hundredths(view).value_or(0));
  json::amount(out, "free_mem", measures::free_memory_mib(view));
}

std::string state_after_reboot(const NodeStatus& status) {
  if (!status.reboot || !status.reboot->next_state) return "INVALID";
  return status.reboot->next_state == Availability::up ? "RESUME" : "DOWN";
}

void write_standing(Writer& out, const NodeView& view) {
  const wire::NodeState& state = *view.state;
  const auto why = shown_reason(view);
  out.texts("state", json::node_state_names(view));
  out.texts("next_state_after_reboot", {state_after_reboot(view.status())});
  out.text("reason", why ? why->reason : "");
  json::instant(out, "reason_changed_at", why ? std::optional{why->time} : std::nullopt);
  out.text("reason_set_by_user", why ? user_name(why->user) : "");
  json::instant(out, "resume_after", view.status().resume_at);
  out.integer("alloc_cpus", state.allocated_cpus);
  out.integer("alloc_idle_cpus", view.node->cpus() - std::min(state.allocated_cpus, view.node->cpus()));
  out.integer("alloc_memory", state.allocated_memory_mib);
  out.text("gres_used", gres_used_text(view));
}

void write_unused_features(Writer& out) {
  json::empty_texts(
      out, {"burstbuffer_network_address", "cluster_name", "gpu_spec", "instance_id", "instance_type",
            "mcs_label", "owner", "reservation", "specialized_cpus", "topology"});
  json::empty_lists(out, {"cert_flags"});
  json::zeros(out, {"cpu_binding", "res_cores_per_gpu", "specialized_cores", "specialized_memory"});
  json::zeros(out, {"energy/average_watts", "energy/base_consumed_energy", "energy/consumed_energy",
                    "energy/previous_consumed_energy", "energy/last_collected"});
  json::zero_amounts(out, {"energy/current_watts", "last_busy", "tls_cert_last_renewal"});
  json::limit(out, "suspend_time", std::nullopt);
  out.text("gres_drained", "N/A");
  out.integer("weight", 1);
}

}  // namespace

void write_node(Writer& out, const NodeView& view, const NodeSummary& summary) {
  const json::Endpoint endpoint = json::endpoint_of(view);
  out.text("name", view.node->name);
  out.text("hostname", view.node->name);
  out.text("address", endpoint.host);
  out.integer("port", endpoint.port);
  out.text("version", kSlurmVersion);
  json::instant(out, "slurmd_start_time", summary.agent_started);
  out.texts("partitions", summary.partitions);
  out.text("tres", summary.configured_tres);
  out.text("tres_used", summary.allocated_tres);
  write_standing(out, view);
  write_hardware(out, *view.node);
  write_vitals(out, view);
  write_unused_features(out);
}

void write_reservation(Writer& out, const ReservationView& view, const std::vector<NodeView>& nodes,
                       const std::vector<std::string>& flags) {
  const Reservation& reservation = *view.reservation;
  std::uint64_t cores = 0;
  for (const NodeView& each : nodes) cores += each.node->cores();
  out.text("name", reservation.name);
  json::instant(out, "start_time", view.window.start);
  json::instant(out, "end_time", view.window.end);
  out.texts("flags", flags);
  out.text("node_list", compress_hostlist(json::names_of(nodes)));
  out.integer("node_count", nodes.size());
  out.integer("core_count", cores);
  out.text("tres", "cpu=" + std::to_string(capacity(nodes).cpus));
  out.text("partition", reservation.partition);
  out.text("users", join(reservation.users, ","));
  out.text("groups", join(reservation.groups, ","));
  out.text("accounts", join(reservation.accounts, ","));
  json::empty_texts(out, {"burst_buffer", "features", "licenses"});
  json::empty_lists(out, {"core_specializations"});
  json::zeros(out, {"max_start_delay"});
  json::unset_amounts(out, {"purge_completed/time"});
}

void write_licence(Writer& out, const Licence& licence, std::uint64_t used) {
  out.text("LicenseName", licence.name);
  out.integer("Total", licence.count);
  out.integer("Used", used);
  out.integer("Free", licence.count - std::min<std::uint64_t>(used, licence.count));
  out.flag("Remote", false);
  json::zeros(out, {"Reserved", "LastConsumed", "LastDeficit", "LastUpdate"});
  json::empty_texts(out, {"Nodes"});
}

}  // namespace allot::cli::scontrol
