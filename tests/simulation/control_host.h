// The controller's host: the real turns, recovery, core and store, with the simulation in place of their
// thread. The store is SQLite in memory, and a hook of SQLite's decides the fate of each commit.
#pragma once

#include "auditor.h"
#include "controller/turn/turns.h"
#include "store/history.h"

namespace allot::simulation {

struct Cluster;

class ControlHost final : private controller::Outlets {
 public:
  // Before any thread is started. It changes how this process opens every database.
  static void prepare_sqlite();

  ControlHost(Cluster& cluster, std::string store_path);
  ~ControlHost() override;

  // After a kill, or a start that fails, it starts again by itself.
  void start();
  void kill();
  void fill_disk(Millis span);
  void move_clock(Millis by);

  [[nodiscard]] bool is_up() const { return turns_.has_value(); }
  // Requires: is_up().
  void post(controller::Input input);
  // To be asked before each thing that leaves the controller, which may have died earlier in the turn.
  [[nodiscard]] bool lives_to_act();

  // Requires: is_up().
  [[nodiscard]] Books books();

 private:
  [[nodiscard]] bool may_commit();
  [[nodiscard]] std::optional<Moment> draw_crash();
  void await_turn();
  void decide();
  void act();
  void bury();
  void carry_out(const core::Errand& errand);

  void publish(controller::ViewUpdate update) override;
  void send(std::vector<Order> orders) override;
  void run(core::Errand errand) override;
  void mail(std::vector<Letter> /*letters*/) override {}  // no job asks for any
  void shut_down() override { doom_ = 0; }

  Cluster& cluster_;
  World& world_;
  std::string store_path_;
  Clock clock_;
  Instant disk_full_until_;
  std::unique_ptr<store::History> history_;  // also keeps the database in being between lives
  controller::Statistics statistics_;

  // These go with the process.
  std::uint32_t life_ = 0;
  std::unique_ptr<store::Store> store_;
  std::optional<controller::Turns> turns_;
  std::vector<controller::Input> inbox_;
  std::optional<std::uint32_t> doom_;  // it dies after so many more things have left it
  bool is_in_turn_ = false;
  std::uint64_t alarm_ = 0;  // only the latest one rings
};

}  // namespace allot::simulation
