#include "mpi/hub.h"

#include <fmt/core.h>

#include "base/overloaded.h"

namespace allot::mpi {
namespace {

std::shared_ptr<const std::string> frame_of(const ToServer& message) {
  return std::make_shared<const std::string>(wire::to_frame(message));
}

}  // namespace

Hub::Hub(World world)
    : world_(std::move(world)),
      roll_call_(world_.size()),
      node_of_(world_.node_of_ranks()),
      servers_(world_.nodes.size()) {}

Result<> Hub::hear(std::size_t node, std::string_view bytes) {
  wire::FrameReader& reader = servers_[node].reader;
  reader.feed(bytes);
  while (true) {
    auto message = reader.next<ToHub>();
    ALLOT_TRY(message);
    if (!*message) return {};
    ALLOT_TRY(handle(node, std::move(**message)));
  }
}

Result<> Hub::handle(std::size_t node, ToHub message) {
  Result<> outcome;
  std::visit(Overloaded{[&](Hello& /*hello*/) { greet(node); },
                        [&](Joined& joined) { roll_call_.joined(joined.rank); },
                        [&](Left& left) { roll_call_.left(left.rank); },
                        [&](Aborted& aborted) { roll_call_.aborted(aborted.rank, aborted.code); },
                        [&](Fence& fence) { outcome = gather(node, std::move(fence)); },
                        [&](Fetch& fetch) { pass_on(node, fetch); },
                        [&](Fetched& fetched) { answer(std::move(fetched)); },
                        [&](Trouble& trouble) { outcome = fail(std::move(trouble.message)); }},
             message);
  return outcome;
}

void Hub::greet(std::size_t node) {
  if (std::exchange(servers_[node].greeted, true)) return;
  if (!world_frame_) world_frame_ = frame_of(world_);
  servers_[node].unsent.push_front(world_frame_);
}

Result<> Hub::gather(std::size_t node, Fence fence) {
  if (fence.ranks.empty() || fence.ranks.back() >= node_of_.size())
    return fail("a fence names ranks that the step does not have");
  const auto [entry, is_new] = gatherings_.try_emplace({fence.service, fence.ranks.to_string()});
  Gathering& gathering = entry->second;
  if (is_new) {
    for (const std::uint32_t rank : fence.ranks.values()) gathering.data.try_emplace(node_of_[rank]);
  }
  const auto own = gathering.data.find(node);
  if (own == gathering.data.end()) return fail("a fence names no rank of its own node");
  own->second.push_back(std::exchange(fence.data, {}));
  if (own->second.size() > 1 || ++gathering.nodes_ready < gathering.data.size()) return {};
  ALLOT_TRY(complete(gathering, std::move(fence)));
  if (gathering.nodes_ready == 0) gatherings_.erase(entry);
  return {};
}

Result<> Hub::complete(Gathering& gathering, Fence fence) {
  for (auto& [node, parts] : gathering.data) {
    if (fence.data.size() + parts.front().size() > kMaxFenceBytes)
      return fail(fmt::format("the ranks exchange more than {} MiB in one fence", kMaxFenceBytes >> 20));
    fence.data += parts.front();
    parts.pop_front();
    if (parts.empty()) --gathering.nodes_ready;
  }
  const Frame frame = frame_of(std::move(fence));
  for (const auto& [node, parts] : gathering.data) send(node, frame);
  return {};
}

void Hub::pass_on(std::size_t asker, const Fetch& fetch) {
  if (fetch.rank >= node_of_.size() || servers_[node_of_[fetch.rank]].ended)
    return send(asker, frame_of(Fetched{fetch.id}));
  errands_[++last_errand_] = {asker, fetch.id, node_of_[fetch.rank]};
  send(node_of_[fetch.rank], frame_of(Fetch{last_errand_, fetch.rank}));
}

void Hub::answer(Fetched fetched) {
  const auto errand = errands_.extract(fetched.id);
  if (!errand) return;
  fetched.id = errand.mapped().askers_id;
  send(errand.mapped().asker, frame_of(std::move(fetched)));
}

void Hub::node_ended(std::size_t node) {
  servers_[node] = {.ended = true};
  std::vector<std::uint64_t> in_vain;
  for (const auto& [id, errand] : errands_) {
    if (errand.holder == node) in_vain.push_back(id);
  }
  for (const std::uint64_t id : in_vain) answer({id});
}

void Hub::send(std::size_t node, const Frame& frame) {
  if (!servers_[node].ended) servers_[node].unsent.push_back(frame);
}

std::string Hub::take_for(std::size_t node, std::size_t most_bytes) {
  Server& server = servers_[node];
  std::string bytes;
  while (server.greeted && !server.unsent.empty() && bytes.size() < most_bytes) {
    const std::string_view frame = *server.unsent.front();
    const std::string_view piece = frame.substr(server.sent, most_bytes - bytes.size());
    bytes += piece;
    server.sent += piece.size();
    if (server.sent < frame.size()) break;
    server.unsent.pop_front();
    server.sent = 0;
  }
  return bytes;
}

}  // namespace allot::mpi
