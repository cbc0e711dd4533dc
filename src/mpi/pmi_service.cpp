#include "mpi/pmi_service.h"

#include <fmt/core.h>

#include "base/text/strings.h"

namespace allot::mpi {
namespace {

constexpr std::size_t kMaxNameBytes = 256;
constexpr std::string_view kTooLong = "key_or_value_too_long";
constexpr std::string_view kUnsupported = "not_supported";

bool fits(const PmiCommand& entry) {
  return entry["key"].size() <= kMaxKeyBytes && entry["value"].size() <= kMaxValueBytes;
}

PmiCommand::Fields outcome(std::string_view error = {}) {
  return {{"rc", error.empty() ? "0" : "-1"}, {"msg", std::string(error.empty() ? "success" : error)}};
}

}  // namespace

PmiService::PmiService(const World& world, std::size_t node, Outlets outlets)
    : outlets_(std::move(outlets)), name_(world.name), size_(world.size()) {
  std::vector<std::string> ranks;
  for (const std::uint32_t rank : world.nodes[node].ranks.values()) {
    clients_.try_emplace(rank);
    ranks.push_back(std::to_string(rank));
  }
  node_attributes_["localRanksCount"] = std::to_string(ranks.size());
  if (std::string list = join(ranks, ","); list.size() < kMaxValueBytes)
    node_attributes_["localRanks"] = std::move(list);
  job_attributes_["universeSize"] = std::to_string(size_);
  if (const auto mapping = process_mapping(world.node_of_ranks()))
    space_["PMI_process_mapping"] = job_attributes_["PMI_process_mapping"] = *mapping;
}

PmiService::Verdict PmiService::hear(std::uint32_t rank, std::string_view bytes) {
  Client& client = clients_.at(rank);
  client.unread += bytes;
  std::string_view rest = client.unread;
  while (true) {
    auto command = take_pmi_command(rest, client.version);
    if (!command && client.joined)
      outlets_.to_hub(Trouble{fmt::format("rank {} does not speak PMI: {}", rank, command.error().message)});
    if (!command) return Verdict::hang_up;
    if (!*command) break;
    const Request request{rank, std::move(**command)};
    if (request.command.name == "abort") {
      abort(request);
      return Verdict::aborted;
    }
    if (client.version == PmiVersion::one) {
      serve_one(request);
    } else {
      serve_two(request);
    }
  }
  client.unread.erase(0, client.unread.size() - rest.size());
  return Verdict::go_on;
}

void PmiService::begin(const Request& request) {
  const bool second = request.command["pmi_version"] == "2";
  const bool known = second || request.command["pmi_version"] == "1";
  if (known) outlets_.to_hub(Joined{request.rank});
  reply_one(request, "response_to_init",
            {{"pmi_version", second ? "2" : "1"},
             {"pmi_subversion", second ? "0" : "1"},
             {"rc", known ? "0" : "-1"}});
  clients_[request.rank].version = second ? PmiVersion::two : PmiVersion::one;
  clients_[request.rank].joined = known;
}

void PmiService::serve_one(const Request& request) {
  const PmiCommand& command = request.command;
  const std::string& name = command.name;
  const auto reply = [&](const char* answer, Fields fields) {
    fields.insert(fields.begin(), {"rc", "0"});
    reply_one(request, answer, std::move(fields));
  };
  if (name == "init") return begin(request);
  if (name == "finalize") return leave(request);
  if (name == "barrier_in") return enter_fence(request);
  if (name == "put") return reply_one(request, "put_result", outcome(put(command) ? "" : kTooLong));
  if (name == "get") return reply_with_entry(request, space_);
  if (name == "get_appnum") return reply("appnum", {{"appnum", "0"}});
  if (name == "get_my_kvsname") return reply("my_kvsname", {{"kvsname", name_}});
  if (name == "get_universe_size") return reply("universe_size", {{"size", std::to_string(size_)}});
  if (name == "get_maxes") {
    return reply("maxes", {{"kvsname_max", std::to_string(kMaxNameBytes)},
                           {"keylen_max", std::to_string(kMaxKeyBytes)},
                           {"vallen_max", std::to_string(kMaxValueBytes)}});
  }
  // Several programs to spawn come as several commands, and get one answer.
  if (name == "spawn" && command["spawnssofar"] != command["totspawns"]) return;
  // The answer to publish_name is publish_result.
  reply_one(request, std::string(cut(name, '_').first) + "_result", outcome(kUnsupported));
}

void PmiService::serve_two(const Request& request) {
  const std::string& name = request.command.name;
  if (name == "fullinit") {
    return reply_two(request, {{"pmi-version", "2"},
                               {"pmi-subversion", "0"},
                               {"rank", std::to_string(request.rank)},
                               {"size", std::to_string(size_)},
                               {"appnum", "0"},
                               {"debugged", "FALSE"},
                               {"pmiverbose", "FALSE"}});
  }
  if (name == "finalize") return leave(request);
  if (name == "job-getid") return reply_two(request, {{"jobid", name_}});
  if (name == "kvs-fence") return enter_fence(request);
  if (name == "kvs-put") return reply_two(request, {}, put(request.command) ? "" : kTooLong);
  if (name == "kvs-get") return reply_with_entry(request, space_);
  if (name == "info-getjobattr") return reply_with_entry(request, job_attributes_);
  if (name == "info-getnodeattr") return get_node_attribute(request);
  if (name == "info-putnodeattr") return put_node_attribute(request);
  reply_two(request, {}, kUnsupported);
}

void PmiService::leave(const Request& request) {
  outlets_.to_hub(Left{request.rank});
  Client& client = clients_[request.rank];
  if (client.version == PmiVersion::one) reply_one(request, "finalize_ack", {{"rc", "0"}});
  if (client.version == PmiVersion::two) reply_two(request);
  client.version = PmiVersion::one;
  client.joined = false;
}

void PmiService::abort(const Request& request) const {
  const auto code = parse_i64(request.command["exitcode"]);
  outlets_.to_hub(Aborted{request.rank, static_cast<int>(code.value_or(1))});
}

bool PmiService::put(const PmiCommand& command) {
  if (!fits(command)) return false;
  const std::string key{command["key"]};
  const std::string value{command["value"]};
  space_[key] = value;
  fresh_ += pmi_text({"put", {{"key", key}, {"value", value}}}, PmiVersion::two);
  return true;
}

void PmiService::enter_fence(const Request& request) {
  if (!in_fence_.emplace(request.rank, request).second || in_fence_.size() < clients_.size()) return;
  outlets_.to_hub(Fence{Service::pmi, IndexSet::range(0, size_ - 1), std::exchange(fresh_, {})});
}

void PmiService::fence_done(std::string_view data) {
  while (const auto entry = take_pmi_command(data, PmiVersion::two).value_or(std::nullopt))
    space_[std::string((*entry)["key"])] = (*entry)["value"];
  for (const auto& [rank, request] : std::exchange(in_fence_, {})) {
    if (clients_[rank].version == PmiVersion::one) reply_one(request, "barrier_out", {{"rc", "0"}});
    if (clients_[rank].version == PmiVersion::two) reply_two(request);
  }
}

void PmiService::put_node_attribute(const Request& request) {
  if (!fits(request.command)) return reply_two(request, {}, kTooLong);
  const std::string key{request.command["key"]};
  node_attributes_[key] = request.command["value"];
  reply_two(request);
  while (const auto waiting = awaiting_attribute_.extract(key))
    reply_with_entry(waiting.mapped(), node_attributes_);
}

void PmiService::get_node_attribute(const Request& request) {
  const std::string_view key = request.command["key"];
  if (equals_ignoring_case(request.command["wait"], "true") && !node_attributes_.contains(key)) {
    awaiting_attribute_.emplace(key, request);
  } else {
    reply_with_entry(request, node_attributes_);
  }
}

void PmiService::reply_with_entry(const Request& request, const Table& table) {
  const auto entry = table.find(request.command["key"]);
  const bool found = entry != table.end();
  const bool second = clients_[request.rank].version == PmiVersion::two;
  Fields fields =
      second ? Fields{{"found", found ? "TRUE" : "FALSE"}} : outcome(found ? "" : "key_not_found");
  if (found) fields.emplace_back("value", entry->second);
  if (second) return reply_two(request, std::move(fields));
  reply_one(request, "get_result", std::move(fields));
}

void PmiService::reply_one(const Request& request, std::string name, Fields fields) const {
  outlets_.to_rank(request.rank, pmi_text({std::move(name), std::move(fields)}, PmiVersion::one));
}

void PmiService::reply_two(const Request& request, Fields fields, std::string_view error) const {
  if (const auto thread = request.command["thrid"]; !thread.empty())
    fields.emplace(fields.begin(), "thrid", thread);
  fields.emplace_back("rc", error.empty() ? "0" : "1");
  if (!error.empty()) fields.emplace_back("errmsg", error);
  outlets_.to_rank(request.rank,
                   pmi_text({request.command.name + "-response", std::move(fields)}, PmiVersion::two));
}

}  // namespace allot::mpi
