// srun's part in the exchanges between a step's MPI servers: see messages.h. It does no I/O. Nodes are
// numbered as in the World.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "mpi/messages.h"
#include "mpi/roll_call.h"
#include "wire/framing.h"

namespace allot::mpi {

class Hub {
 public:
  explicit Hub(World world);

  // The next piece of a server's stream. After an error the step cannot go on.
  [[nodiscard]] Result<> hear(std::size_t node, std::string_view bytes);
  // The next piece of the stream to a server; empty if there is none yet.
  [[nodiscard]] std::string take_for(std::size_t node, std::size_t most_bytes);
  void node_ended(std::size_t node);

  [[nodiscard]] RollCall& roll_call() { return roll_call_; }

 private:
  using Frame = std::shared_ptr<const std::string>;  // the result of a fence is kept once for all nodes

  struct Server {
    wire::FrameReader reader{kMaxFrameBytes};
    std::deque<Frame> unsent;
    std::size_t sent = 0;  // of the first
    bool greeted = false;
    bool ended = false;
  };
  // The fences of one service among one set of ranks.
  struct Gathering {
    std::map<std::size_t, std::deque<std::string>> data;  // by node, for all that take part
    std::size_t nodes_ready = 0;
  };
  struct Errand {
    std::size_t asker = 0;
    std::uint64_t askers_id = 0;
    std::size_t holder = 0;
  };

  [[nodiscard]] Result<> handle(std::size_t node, ToHub message);
  void greet(std::size_t node);
  [[nodiscard]] Result<> gather(std::size_t node, Fence fence);
  [[nodiscard]] Result<> complete(Gathering& gathering, Fence fence);
  void pass_on(std::size_t asker, const Fetch& fetch);
  void answer(Fetched fetched);
  void send(std::size_t node, const Frame& frame);

  World world_;
  Frame world_frame_;
  RollCall roll_call_;
  std::vector<std::uint32_t> node_of_;
  std::vector<Server> servers_;
  std::map<std::pair<Service, std::string>, Gathering> gatherings_;
  std::map<std::uint64_t, Errand> errands_;
  std::uint64_t last_errand_ = 0;
};

}  // namespace allot::mpi
