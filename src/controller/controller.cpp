#include "controller/controller.h"

#include "controller/readers.h"
#include "controller/scheduler.h"

namespace allot::controller {
namespace {

class Assembly final : public Controller {
 public:
  Assembly(DurableCore state, std::string store_path, const Site& site, std::function<void()> on_shutdown)
      : store_path_(std::move(store_path)),
        readers_(site, view_),
        scheduler_(std::move(state), view_, std::move(on_shutdown)) {}

  Result<> start(wire::OrderSink& nodes, wire::DaemonFacts facts) override {
    scheduler_.start(nodes);
    return readers_.start(store_path_, std::move(facts));
  }

  void stop() override { scheduler_.stop(); }

  void call(Identity caller, wire::Call call, std::shared_ptr<wire::ReplySink> answer) override {
    Caller from{std::move(caller), std::move(answer)};
    std::visit([&](auto& body) { route(from, body); }, call);
  }

  void hang_up(std::shared_ptr<wire::ReplySink> answer) override {
    scheduler_.post(HangUp{std::move(answer)});
  }
  void send(Report report) override { scheduler_.post(std::move(report)); }

 private:
  template <class Body>
  void route(Caller& from, Body& body) {
    if constexpr (std::is_same_v<Body, wire::call::Attach>) {
      from.answer->finish(refusal({.cause = Cause::malformed, .subject = "this call is for an agent"}));
    } else if constexpr (std::is_same_v<Body, wire::call::Amend> ||
                         std::is_same_v<Body, wire::call::Reconfigure> ||
                         std::is_same_v<Body, wire::call::QueryShares> ||
                         std::is_same_v<Body, wire::call::QueryPolicyChanges>) {
      from.answer->finish(unavailable("this daemon has no site policy"));
    } else if constexpr (std::is_constructible_v<Command, Body>) {
      scheduler_.post(OpenCall{std::move(from), std::move(body)});
    } else {
      readers_.serve(std::move(from), std::move(body));
    }
  }

  std::string store_path_;
  View view_;
  Readers readers_;
  Scheduler scheduler_;
};

}  // namespace

Result<std::unique_ptr<Controller>> Controller::open(store::Store& store, const Site& site,
                                                     std::function<void()> on_shutdown) {
  auto state = DurableCore::open(store, site, wall_clock());
  ALLOT_TRY(state);
  return std::make_unique<Assembly>(std::move(*state), store.path(), site, std::move(on_shutdown));
}

}  // namespace allot::controller
