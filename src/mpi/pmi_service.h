// PMI-1 and PMI-2 for the ranks of one node. It does no I/O.
//
// Every node has the whole key-value space: what is put here reaches the others with the next fence. Spawning
// and the name service are answered with an error.
#pragma once

#include <functional>
#include <map>

#include "mpi/messages.h"
#include "mpi/pmi_wire.h"

namespace allot::mpi {

class PmiService {
 public:
  struct Outlets {
    std::function<void(const ToHub&)> to_hub;
    std::function<void(std::uint32_t rank, std::string_view bytes)> to_rank;
  };

  // `node` is an index into the world's.
  PmiService(const World& world, std::size_t node, Outlets outlets);

  enum class Verdict : std::uint8_t { go_on, hang_up, aborted };
  // What one of the node's ranks has written. One that has joined and then writes nonsense is a Trouble.
  [[nodiscard]] Verdict hear(std::uint32_t rank, std::string_view bytes);
  // The hub's answer to a fence.
  void fence_done(std::string_view data);

 private:
  using Fields = PmiCommand::Fields;
  using Table = std::map<std::string, std::string, std::less<>>;

  struct Client {
    PmiVersion version = PmiVersion::one;
    std::string unread;
    bool joined = false;
  };
  struct Request {
    std::uint32_t rank = 0;
    PmiCommand command;
  };

  void begin(const Request& request);
  void serve_one(const Request& request);
  void serve_two(const Request& request);
  void leave(const Request& request);
  void abort(const Request& request) const;
  [[nodiscard]] bool put(const PmiCommand& command);
  void enter_fence(const Request& request);
  void put_node_attribute(const Request& request);
  void get_node_attribute(const Request& request);
  void reply_one(const Request& request, std::string name, Fields fields) const;
  void reply_two(const Request& request, Fields fields = {}, std::string_view error = {}) const;
  void reply_with_entry(const Request& request, const Table& table);

  Outlets outlets_;
  std::string name_;
  std::uint32_t size_;
  std::map<std::uint32_t, Client> clients_;
  Table space_;
  Table job_attributes_;
  Table node_attributes_;
  std::string fresh_;  // what has been put since the last fence, as version 2 commands
  std::map<std::uint32_t, Request> in_fence_;
  std::multimap<std::string, Request, std::less<>> awaiting_attribute_;
};

}  // namespace allot::mpi
