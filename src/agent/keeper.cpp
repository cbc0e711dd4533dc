#include "agent/keeper.h"

#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/cgroup_root.h"
#include "agent/supervisors.h"
#include "base/overloaded.h"
#include "base/text/strings.h"
#include "host/cgroups/device_fence.h"
#include "host/files.h"
#include "host/io/tether.h"
#include "host/tmp/folders.h"
#include "model/hosts/rules.h"
#include "wire/session.h"

namespace allot::agent {
namespace {

// The controller does not answer the Hello of a node that its site lacks.
constexpr Seconds kAnswerPatience{2};

// The message is far smaller than an empty socket's buffer.
void turn_away(const Visitor& visitor, const std::string& why) {
  const auto frame =
      visitor.tether ? host::severing_frame(printable(why))
                     : wire::to_frame(wire::session::FromSupervisor{wire::session::Failed{printable(why)}});
  host::send_passing(visitor.connection.get(), frame, {}, MSG_DONTWAIT);
}

// The door counts a connection no longer, so those that wait for one stuck supervisor could take all our
// descriptors. The kernel gives out the lowest free number.
bool is_one_too_many(const Visitor& visitor, const host::Channel& link) {
  return link.unsent_bytes() > 0 && visitor.connection.get() > ::sysconf(_SC_OPEN_MAX) / 4 * 3;
}

// An ordinary user's cluster runs only their own jobs, and so has nobody to keep out.
bool leaves_gpus_open(const host::CgroupPlace& root, const std::vector<std::string>& devices) {
  const auto exists = [](const std::string& file) { return ::access(file.c_str(), F_OK) == 0; };
  return std::any_of(devices.begin(), devices.end(), exists) && ::geteuid() == 0 && !host::can_fence(root);
}

bool has_gpus_on(const Job& job, const std::string& node) {
  const auto is_such = [&](const Share& share) { return share.node == node && !share.gpus.empty(); };
  return job.run && std::any_of(job.run->placement.begin(), job.run->placement.end(), is_such);
}

std::string tmp_folder_for(const RunKey& key, const NodeRules* rules) {
  if (rules == nullptr || !rules->rules.private_tmp) return "";
  return host::name_tmp_folder(rules->rules.private_tmp->folder, key);
}

std::string commands_dir(const Settings& settings) {
  return host::parent_of(host::parent_of(host::parent_of(settings.supervisor_program))) + "/bin";
}

}  // namespace

Keeper::Keeper(host::EventLoop& loop, Ground ground, wire::ReportSink& controller)
    : loop_(loop),
      ground_(std::move(ground)),
      controller_(controller),
      boot_id_(trim(host::read_small("/proc/sys/kernel/random/boot_id"))),
      appraiser_(loop, controller, ground_.settings.socket, commands_dir(ground_.settings)),
      answer_timer_(loop) {
  if (ground_.settings.hardware)
    warden_.emplace(loop, ground_.spool, controller, ground_.settings.nodes.front(), ground_.cgroup_root);
}

Keeper::~Keeper() {
  if (ledger_.busy()) return;
  for (const auto& [path, root] : earlier_roots_) remove_cgroup_root(root);
  remove_cgroup_root(ground_.cgroup_root);
}

Result<> Keeper::recover() {
  const auto keys = ground_.spool.runs();
  ALLOT_TRY(keys);
  std::vector<Found> found;
  for (const RunKey& key : *keys) {
    const host::RunFolder folder = ground_.spool.folder(key);
    auto socket = find_supervisor(folder);
    ALLOT_TRY(socket);
    auto journal = folder.records();
    ALLOT_TRY(journal);
    if (const auto* launched = journal->empty() ? nullptr : std::get_if<host::Launched>(&journal->front())) {
      const host::CgroupPlace root = launched->cgroup.parent();
      if (root.path != ground_.cgroup_root.path) earlier_roots_.emplace(root.path, root);
    }
    found.push_back({key, static_cast<bool>(*socket), std::move(*journal)});
    if (*socket) link(key, std::move(*socket), true);
  }
  const auto& nodes = ground_.settings.nodes;
  for (const std::string& node : nodes) await_answer(node);
  carry_out(ledger_.recover(found, nodes, {.boot_id = boot_id_, .hardware = ground_.settings.hardware}));
  return {};
}

void Keeper::await_answer(const std::string& node) {
  unanswered_nodes_.insert(node);
  answer_timer_.set(kAnswerPatience, [this] {
    unanswered_nodes_.clear();
    admit_waiting();
  });
}

void Keeper::obey(std::vector<Order> orders) {
  for (Order& order : orders) {
    unanswered_nodes_.erase(order.node);
    if (std::holds_alternative<order::Enlist>(order.body)) await_answer(order.node);
    if (auto* brief = std::get_if<order::Brief>(&order.body)) {
      caretaker_of(order.node).brief(std::move(brief->upkeep));
      if (warden_) follow_rules(std::move(brief->rules));
    } else if (const auto* reboot = std::get_if<order::Reboot>(&order.body)) {
      if (reboot->boot_id == boot_id_) caretaker_of(order.node).reboot();
    } else if (auto* appraise = std::get_if<order::Appraise>(&order.body)) {
      appraiser_.appraise(order.node, order.run, std::move(*appraise));
    } else {
      carry_out(ledger_.ordered(std::move(order)));
    }
  }
  admit_waiting();
}

// The jobs that were there before the rule on ssh must let their users in too.
void Keeper::follow_rules(std::shared_ptr<const NodeRules> rules) {
  if (rules && rules->rules.ssh) {
    for (auto& [key, supervisor] : supervisors_) supervisor.link.send(host::Instruction{host::AdmitLogins{}});
  }
  warden_->brief(std::move(rules));
}

void Keeper::admit(Visitor visitor) {
  if (unanswered_nodes_.contains(visitor.key.node)) {
    waiting_.push_back(std::move(visitor));
    return;
  }
  const auto supervisor = supervisors_.find(visitor.key);
  const bool resumes = visitor.tether && supervisor != supervisors_.end() && supervisor->second.reported_end;
  if (const auto why = ledger_.why_no_attach(visitor.key, visitor.user, UserId{::geteuid()}); why && !resumes)
    return turn_away(visitor, *why);
  if (is_one_too_many(visitor, supervisor->second.link))
    return turn_away(visitor, "too many commands are waiting for the job's supervisor");
  supervisor->second.link.send(host::Instruction{host::Adopt{visitor.tether}}, std::move(visitor.connection));
}

void Keeper::describe(wire::HostState& state) const {
  if (warden_) warden_->describe(state);
}

void Keeper::admit_waiting() {
  for (Visitor& visitor : std::exchange(waiting_, {})) admit(std::move(visitor));
}

void Keeper::carry_out(Actions actions) {
  const Overloaded perform{
      [&](action::Spawn& spawning) { spawn(spawning.key, std::move(spawning.launch)); },
      [&](action::Instruct& instruct) { supervisors_.at(instruct.key).link.send(instruct.instruction); },
      [&](action::Sweep& sweeping) { sweep(sweeping.key, sweeping.launched); },
      [&](action::Save& save) {
        const auto saved = ground_.spool.folder(save.key).append(save.ended);
        if (!saved) spdlog::warn("cannot save the end of a job: {}", saved.error().message);
      },
      [&](action::Erase& erase) { ground_.spool.folder(erase.key).remove(); },
      [&](action::Repeat& repeat) { repeat_journal(repeat.key); },
      [&](Report& report) { controller_.send(std::move(report)); }};
  for (Action& action : actions) std::visit(perform, action);
}

void Keeper::repeat_journal(const RunKey& key) {
  const auto journal = ground_.spool.folder(key).records();
  carry_out(ledger_.repeated(key, journal.value_or(std::vector<host::Record>{})));
}

void Keeper::spawn(const RunKey& key, order::Launch launch) {
  if (!told_of_open_gpus_ && leaves_gpus_open(ground_.cgroup_root, launch.gpu_devices)) {
    told_of_open_gpus_ = true;
    spdlog::warn(
        "jobs can open GPUs that are not their own, since they get no cgroup with a device controller");
  }
  const Settings& settings = ground_.settings;
  const auto rules = warden_ ? warden_->rules() : nullptr;
  const host::Assignment assignment{.launch = std::move(launch),
                                    .node = key.node,
                                    .socket = settings.socket,
                                    .commands_dir = commands_dir(settings),
                                    .cgroup = ground_.cgroup_root.child(host::folder_name(key)),
                                    .os_cpus = ground_.os_cpus,
                                    .rules = rules,
                                    .tmp_folder = tmp_folder_for(key, rules.get())};
  const auto breach = warden_ ? warden_->breach() : std::nullopt;
  auto spawned = breach ? fail(*breach)
                        : spawn_supervisor(ground_.nursery, ground_.spool.folder(key), assignment, boot_id_);
  if (spawned) return link(key, std::move(*spawned), has_gpus_on(assignment.launch.job, key.node));

  const std::string failure = spawned.error().message;
  spdlog::error("cannot start the supervisor of job {}: {}", number(key.run.job), failure);
  carry_out(
      ledger_.heard(key, report::RunEnded{key.run, wall_clock(), Ending::node_fault, {.code = 1}, failure}));
}

void Keeper::link(const RunKey& key, Fd socket, bool has_gpus) {
  const auto [entry, is_new] =
      supervisors_.try_emplace(key, loop_, std::move(socket), [this, key] { hear(key); });
  if (!is_new || !has_gpus) return;
  entry->second.has_gpus = true;
  ++runs_with_gpus_;
}

void Keeper::hear(const RunKey& key) {
  Supervisor& supervisor = supervisors_.at(key);
  while (const auto record = supervisor.link.receive_known<host::Record>()) {
    supervisor.reported_end = supervisor.reported_end || std::holds_alternative<report::RunEnded>(*record);
    carry_out(ledger_.heard(key, *record));
  }
  if (!supervisor.link.closed()) return;

  if (!supervisor.reported_end) {
    const auto journal = ground_.spool.folder(key).records();
    carry_out(ledger_.supervisor_gone(key, journal.value_or(std::vector<host::Record>{})));
  }
  if (supervisor.has_gpus) --runs_with_gpus_;
  supervisors_.erase(key);
}

void Keeper::sweep(const RunKey& key, const host::Launched& launched) {
  spdlog::warn("the supervisor of job {} on {} is gone", number(key.run.job), key.node);
  const auto unkillable = [this, key](std::string processes) {
    carry_out(ledger_.heard(key, report::Unkillable{key.run, std::move(processes)}));
  };
  const auto swept = [this, key](const std::optional<std::string>& failure) {
    sweepers_.erase(key);
    carry_out(ledger_.swept(key, wall_clock(), failure.value_or("")));
  };
  sweepers_.try_emplace(key, loop_, ground_.spool.folder(key), launched, Sweeper::Hooks{unkillable, swept});
}

Caretaker& Keeper::caretaker_of(const std::string& node) {
  auto environment = host::chore_environment(node, ground_.settings.socket, commands_dir(ground_.settings));
  return caretakers_.try_emplace(node, loop_, controller_, node, std::move(environment)).first->second;
}

}  // namespace allot::agent
