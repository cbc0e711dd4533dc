// stand-in-agents FOLDER COUNT: the agents of s1 to sCOUNT in one process, for bench/load. Each joins with
// the token on standard input, and has a real key, connection, link and ledger. Only their jobs are not real:
// each "runs" for a moment, and succeeds.
#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <list>

#include "agent/agent.h"
#include "agent/ledger.h"
#include "base/os/starting.h"
#include "base/text/strings.h"
#include "cluster/member/joining.h"
#include "cluster/member/uplink.h"
#include "trust/files.h"

namespace {

using namespace allot;

constexpr Seconds kJobTime{2};

class StandIn final : public wire::OrderSink {
 public:
  StandIn(cluster::Exchange& exchange, trust::HostFolder self, const net::Address& controller)
      : loop_(exchange.loop), self_(std::move(self)), uplink_(exchange, self_, controller, "127.0.0.1:9") {
    std::ignore = ledger_.recover({}, {}, {.boot_id = "boot"});
    uplink_.start(*this, [] {});
  }

  void send(std::vector<Order> orders) override {
    for (Order& order : orders) carry_out(ledger_.ordered(std::move(order)));
  }
  void describe(std::vector<wire::NodeState>& /*nodes*/) override {}

 private:
  void carry_out(agent::Actions actions) {
    for (agent::Action& action : actions) {
      if (auto* report = std::get_if<Report>(&action)) uplink_.send(std::move(*report));
      if (const auto* spawn = std::get_if<agent::action::Spawn>(&action)) run(spawn->key);
      if (const auto* repeat = std::get_if<agent::action::Repeat>(&action))
        carry_out(ledger_.repeated(repeat->key, {}));
    }
  }

  void run(const agent::RunKey& key) {
    runs_.try_emplace(key.run, loop_).first->second.set(kJobTime, [this, key] {
      carry_out(ledger_.heard(key, report::StepEnded{key.run, StepId::batch, wall_clock()}));
      carry_out(ledger_.heard(key, report::RunEnded{key.run, wall_clock()}));
      runs_.erase(key.run);
    });
  }

  host::EventLoop& loop_;
  trust::HostFolder self_;
  cluster::Uplink uplink_;
  agent::Ledger ledger_;
  std::map<RunId, host::Timer> runs_;
};

Result<> stand_in(const std::string& folder, std::uint32_t count) {
  const auto token = read_all(STDIN_FILENO, 4096).and_then(trust::Token::parse);
  ALLOT_TRY(token);
  const auto controller = net::Address::parse(token->controller, net::kControllerPort);
  ALLOT_TRY(controller);
  const auto exchange = cluster::Exchange::make();
  ALLOT_TRY(exchange);
  std::list<StandIn> agents;
  for (std::uint32_t index = 1; index <= count; ++index) {
    const std::string name = fmt::format("s{}", index);
    const std::string state_dir = fmt::format("{}/{}", folder, name);
    ALLOT_TRY(trust::make_private_folder(state_dir));
    auto self = cluster::enrol(**exchange, state_dir, *token, {.name = name}, {});
    ALLOT_TRY(self);
    agents.emplace_back(**exchange, std::move(*self), *controller);
  }
  while (true) (*exchange)->loop.turn();
}

}  // namespace

int main(int argc, char** argv) {
  net::prepare_process();
  allow_many_descriptors();
  spdlog::set_level(spdlog::level::err);
  const auto count = argc == 3 ? parse_u32(argv[2]) : std::nullopt;
  const auto outcome = count ? stand_in(argv[1], *count) : fail("usage: stand-in-agents FOLDER COUNT <TOKEN");
  spdlog::error("{}", outcome.error().message);
  return 1;
}
