// Takes every host's calls. It answers those about the network itself, and passes the rest to the controller.
#pragma once

#include "cluster/hub/links.h"

namespace allot::cluster {

class Desk final : public wire::CallSink {
 public:
  using Sink = std::shared_ptr<wire::ReplySink>;

  // Refers to all but `on_revocation`.
  Desk(Exchange& exchange, controller::Controller& controller, trust::Authority& authority,
       const trust::HostFolder& self, Links& links, host::Callback on_revocation);

  // These two are for any thread. Such a call is from the controller's own host, which is believed.
  void call(Identity caller, wire::Call call, Sink answer) override;
  void hang_up(Sink answer) override { controller_.hang_up(std::move(answer)); }

  void call_from(const std::string& host, Identity caller, wire::Call call, const Sink& answer);

 private:
  void handle(const std::string& host, UserId caller, const wire::Call& call, const Sink& answer);
  void introduce(const std::string& host, UserId caller, const wire::call::Introduce& call,
                 const Sink& answer);
  [[nodiscard]] wire::Reply make_token(UserId caller, const wire::call::MakeToken& call);
  [[nodiscard]] wire::Reply revoke(UserId caller, const wire::call::Revoke& call);
  [[nodiscard]] wire::Reply enrolments();

  Exchange& exchange_;
  controller::Controller& controller_;
  trust::Authority& authority_;
  const trust::HostFolder& self_;
  const std::string own_name_;
  const std::string own_number_;
  Links& links_;
  host::Callback on_revocation_;
};

}  // namespace allot::cluster
