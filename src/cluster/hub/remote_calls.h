// The controller's end of the calls that agents relay.
#pragma once

#include "cluster/hub/desk.h"

namespace allot::cluster {

class RemoteCalls {
 public:
  // Refers to both. Answers may be given for as long as the exchange lasts, but it must have stopped by the
  // time that this is destroyed.
  RemoteCalls(Exchange& exchange, Desk& desk) : exchange_(exchange), desk_(desk) {}

  // An enrolled host has called net::kCallMethod.
  void accept(const Visitor& peer, std::unique_ptr<net::Stream> stream);
  void close_unless(const std::function<bool(const Visitor&)>& may_stay);

 private:
  class Answerer;
  struct Open {
    Visitor peer;
    std::unique_ptr<net::Stream> stream;
    std::shared_ptr<wire::ReplySink> answer;  // once its message has come
    host::Callback on_taken;
  };

  void hear(std::uint64_t id, const std::string& message);
  void pass_back(std::uint64_t id, std::string message, host::Callback then);

  Exchange& exchange_;
  Desk& desk_;
  std::uint64_t last_id_ = 0;
  std::map<std::uint64_t, Open> calls_;
};

}  // namespace allot::cluster
