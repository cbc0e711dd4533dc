#include "controller/controller.h"

#include "controller/directory.h"
#include "controller/reading/readers.h"
#include "controller/turn/scheduler.h"
#include "site/node_entry.h"
#include "wire/reply_taker.h"

namespace allot::controller {
namespace {

class Assembly final : public Controller {
 public:
  Assembly(DurableCore state, std::string store_path, std::function<void()> on_shutdown, SiteReader read_site)
      : store_path_(std::move(store_path)),
        read_site_(read_site),
        readers_(view_, *statistics_),
        scheduler_(std::move(state), view_, postman_, *statistics_, std::move(on_shutdown)) {}

  std::vector<std::string> node_names() override {
    std::vector<std::string> names;
    const auto rules = view_.rules();
    for (const Node& node : rules->site().nodes) names.push_back(node.name);
    return names;
  }

  Result<> start(wire::OrderSink& nodes, wire::DaemonFacts facts) override {
    postman_.start(nodes);
    scheduler_.start(nodes, facts.socket);
    return readers_.start(store_path_, nodes, std::move(facts));
  }

  void stop() override {
    scheduler_.stop();
    postman_.stop();
    readers_.stop();
  }

  void call(Identity caller, wire::Call call, std::shared_ptr<wire::ReplySink> answer) override {
    answer = statistics_->note_call(caller.user, call, std::move(answer));
    Caller from{std::move(caller), std::move(answer)};
    std::visit([&](auto& body) { route(from, body); }, call);
  }

  void hang_up(std::shared_ptr<wire::ReplySink> answer) override {
    scheduler_.post(HangUp{std::move(answer)});
  }
  void send(Report report) override {
    if (auto* appraisal = std::get_if<report::Appraised>(&report.body))
      return postman_.take(std::move(report.node), std::move(*appraisal));
    scheduler_.post(std::move(report));
  }

  std::shared_ptr<const Site> site() override {
    const auto rules = view_.rules();
    return {rules, &rules->site()};
  }
  JobPtr job(JobId id) override { return view_.job(id); }
  bool has_job_on(UserId user, const std::string& node) override {
    return view_.has_job_on(user, node) || postman_.awaits(user, node);
  }

  void call_doubting_groups(Identity caller, wire::Call body,
                            std::shared_ptr<wire::ReplySink> answer) override {
    if (!std::holds_alternative<wire::call::Submit>(body) &&
        !std::holds_alternative<wire::call::ChangeJobs>(body))
      return call({caller.user}, std::move(body), std::move(answer));
    directory_.run(
        [this, caller = std::move(caller), body = std::move(body), answer = std::move(answer)]() mutable {
          auto confirmed = with_confirmed_groups(std::move(caller));
          if (!confirmed) return answer->finish(unavailable(confirmed.error().message));
          call(std::move(*confirmed), std::move(body), std::move(answer));
        });
  }

  void add_to_site_file(Node node, std::function<void(const Result<>&)> then) override {
    directory_.run([this, node = std::move(node), then = std::move(then)] {
      const std::lock_guard lock{file_mutex_};
      const auto before = site();
      const auto failure = [name = node.name](const std::string& why) {
        return fail("the site file cannot take " + name + ": " + why);
      };
      auto declared =
          site::append_node(before->file, node).and_then([&] { return read_site_(before->file); });
      if (!declared) return then(failure(declared.error().message));
      const auto answer = std::make_shared<wire::ReplyTaker>([then, failure](const wire::Reply& reply) {
        const auto* refused = std::get_if<Refusal>(&reply);
        then(refused == nullptr ? Result<>{} : failure(refused->rejections.front().subject));
      });
      scheduler_.post(OpenCall{{{before->administrator}, answer}, Redeclare{std::move(*declared)}});
    });
  }

 private:
  void route(Caller& from, wire::call::Submit& call) {
    post_after_look_up({std::move(from), std::move(call)});
  }

  void route(Caller& from, wire::call::ChangeJobs& call) {
    if (std::holds_alternative<change::Update>(call.change) ||
        std::holds_alternative<change::Requeue>(call.change))
      return post_after_look_up({std::move(from), std::move(call)});
    scheduler_.post(OpenCall{std::move(from), std::move(call)});
  }

  void route(Caller& from, wire::call::Reconfigure& /*call*/) {
    const auto rules = view_.rules();
    if (!rules->site().is_administrator(from.identity.user))
      return from.answer->finish(refusal({Cause::access_denied}));
    if (rules->site().file.empty()) return from.answer->finish(wire::Done{});
    // Findings quote the file, which the daemon may read with more rights than another administrator has.
    const bool may_see =
        from.identity.user == UserId::root || from.identity.user == rules->site().administrator;
    directory_.run([this, from, may_see, file = rules->site().file] {
      const std::lock_guard lock{file_mutex_};
      auto site = read_site_(file);
      if (!site) {
        std::string why =
            may_see ? site.error().message : "`allot site check " + file + "` lists its mistakes";
        return from.answer->finish(refusal({.cause = Cause::bad_site_file, .subject = std::move(why)}));
      }
      scheduler_.post(OpenCall{from, Redeclare{std::move(*site)}});
    });
  }

  template <class Body>
  void route(Caller& from, Body& body) {
    if constexpr (std::is_constructible_v<Command, Body>) {
      scheduler_.post(OpenCall{std::move(from), std::move(body)});
    } else if constexpr (requires { readers_.serve(from, body); }) {
      readers_.serve(std::move(from), std::move(body));
    } else {
      from.answer->finish(refusal(
          {.cause = Cause::malformed,
           .subject = "this cluster has only one machine; `allot init` makes one that others can join"}));
    }
  }

  // Nothing is cached where a rule depends on it, so that a renewed membership counts at once.
  void post_after_look_up(OpenCall call) {
    if (!view_.rules()->names_people() && directory_.has_met(call.caller.identity.user))
      return scheduler_.post(std::move(call));
    directory_.run([this, call = std::move(call)]() mutable {
      if (auto person = look_up(call.caller.identity)) {
        scheduler_.post(std::move(*person));
        directory_.meet(call.caller.identity.user);
      }
      scheduler_.post(std::move(call));
    });
  }

  std::string store_path_;
  SiteReader read_site_;
  std::mutex file_mutex_;  // so that readings of the site file reach the scheduler in their order
  std::shared_ptr<Statistics> statistics_ = std::make_shared<Statistics>(wall_clock());
  View view_;
  Readers readers_;
  Postman postman_;
  Scheduler scheduler_;
  Directory directory_;  // last, since its errands use the scheduler
};

}  // namespace

Result<std::unique_ptr<Controller>> Controller::open(store::Store& store, const Site& site,
                                                     std::function<void()> on_shutdown,
                                                     SiteReader read_site) {
  auto state = DurableCore::open(store, site, wall_clock());
  ALLOT_TRY(state);
  return std::make_unique<Assembly>(std::move(*state), store.path(), std::move(on_shutdown), read_site);
}

}  // namespace allot::controller
