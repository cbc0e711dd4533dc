// The interfaces between a host and the controller. On one machine both ends are in one process; everything
// that crosses is a message, so that a network can carry it instead.
//
// Every method may be called from any thread, returns at once, and keeps the order of its calls.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "model/orders.h"
#include "wire/calls.h"

namespace allot::wire {

// The controller's way to its nodes.
class OrderSink {
 public:
  virtual ~OrderSink() = default;
  virtual void send(std::vector<Order> orders) = 0;
  // Adds what is known of each node's machine.
  virtual void describe(std::vector<NodeState>& nodes) = 0;
};

// A host's way to the controller.
class ReportSink {
 public:
  virtual ~ReportSink() = default;
  virtual void send(Report report) = 0;
};

// Where the answer to one call goes.
class ReplySink {
 public:
  virtual ~ReplySink() = default;
  // The whole answer, or its last part.
  virtual void finish(const Reply& reply) = 0;
  // A part of a long answer. `then` is called, on any thread, once the caller has taken it; never if it left.
  virtual void send_part(const Reply& reply, std::function<void()> then) = 0;
};

// Takes the calls of commands. The host vouches for `caller`.
class CallSink {
 public:
  virtual ~CallSink() = default;
  virtual void call(Identity caller, Call call, std::shared_ptr<ReplySink> answer) = 0;
  // The caller has left before its answer was finished.
  virtual void hang_up(std::shared_ptr<ReplySink> answer) = 0;
};

}  // namespace allot::wire
