// The controller's port, on loopback, against hosts that break the protocol.
#include "cluster/hub/hub.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

#include "net/messages.h"
#include "trust/token.h"

namespace allot::cluster {
namespace {

constexpr Seconds kPatience{60};

struct OwnAgent final : agent::Agent {
  void send(std::vector<Order> /*orders*/) override {}
  void describe(std::vector<wire::NodeState>& /*nodes*/) override {}
  void attach(Identity /*caller*/, wire::call::Attach /*request*/, Fd /*connection*/) override {}
  void attach_leg(UserId caller, wire::call::Attach /*request*/, std::uint64_t /*tether*/,
                  Fd /*leg*/) override {
    callers.push_back(caller);
  }
  [[nodiscard]] wire::Containment containment() const override { return {}; }
  void describe_host(wire::HostState& /*state*/) const override {}

  std::vector<UserId> callers;
};

// Speaks when the test says, so that nothing else on the loop comes between.
struct PromptedStream final : net::Stream {
  void listen(Handlers given) override { handlers = std::move(given); }
  void pause(bool /*paused*/) override {}
  void send(std::string message) override { sent.push_back(std::move(message)); }
  [[nodiscard]] std::size_t unsent_bytes() const override { return 0; }
  void refuse(const std::string& why) override { ADD_FAILURE() << why; }
  void abandon() override {}

  Handlers handlers;
  std::vector<std::string> sent;
};

struct HubTest : testing::Test {
  void SetUp() override {
    ASSERT_NE(::mkdtemp(folder.data()), nullptr);
    ASSERT_TRUE(trust::Authority::found(folder, wall_clock()));
    authority = trust::Authority::open(folder).value();
    const auto key = trust::PrivateKey::generate();
    self = trust::HostFolder::create(folder, {.name = "head", .controller = address.text()}, key,
                                     authority->certify_controller("head", key.public_key(), wall_clock()),
                                     authority->certificate())
               .value();
    store = store::Store::open(folder + "/allot.db").value();
    const Site site{.name = "test",
                    .nodes = {{.name = "n1", .memory_mib = 100}, {.name = "n2", .memory_mib = 100}},
                    .partitions = {{.name = "main", .all_nodes = true}}};
    controller = controller::Controller::open(*store, controller::as_run_here(site), [] {}).value();
    hub.emplace(*exchange, *controller, *authority, *self, own_agent);
    ASSERT_TRUE(hub->listen() && controller->start(hub->links(), {}));
  }

  void TearDown() override {
    controller->stop();
    std::filesystem::remove_all(folder);
  }

  net::Callee as(const std::string& name, trust::Authority& issuer, Instant issued = wall_clock()) const {
    const auto key = trust::PrivateKey::generate();
    return {address, trust::kControllerTlsName, authority->certificate().pem(),
            key.pem() + issuer.certify(name, key.public_key(), issued)->pem()};
  }
  net::Callee as(const std::string& name) { return as(name, *authority); }

  net::Closure outcome(const net::Callee& callee, const char* method,
                       const std::vector<std::string>& messages) const {
    std::optional<net::Closure> closure;
    const auto stream = exchange->network->call(callee, method, messages.front());
    for (std::size_t i = 1; i < messages.size(); ++i) stream->send(messages[i]);
    stream->listen({[](const std::string& /*message*/) {}, [&](const net::Closure& how) { closure = how; }});
    host::Timer limit{exchange->loop};
    limit.set(kPatience, [&] { closure = net::Closure{.why = "it stayed open"}; });
    while (!closure) exchange->loop.turn();
    return *closure;
  }

  void expect_refusal(const net::Callee& callee, const char* method, const std::vector<std::string>& messages,
                      std::string_view words) const {
    const net::Closure closure = outcome(callee, method, messages);
    EXPECT_EQ(closure.kind, net::Closure::Kind::refused) << words;
    EXPECT_NE(closure.why.find(words), std::string::npos) << closure.why;
  }

  std::string folder = testing::TempDir() + "allot-hub.XXXXXX";
  // A loopback number of this process's own, so that tests can run side by side.
  net::Address address{
      fmt::format("127.{}.{}.{}", 64 + (::getpid() >> 16), (::getpid() >> 8) & 255, ::getpid() & 255), 16817};
  std::string greeting = net::encode(net::Up{net::up::Greeting{net::kSpoken, "0", "127.0.0.1:1"}});
  std::optional<trust::Authority> authority;
  std::optional<trust::HostFolder> self;
  std::unique_ptr<store::Store> store;
  std::unique_ptr<Exchange> exchange = Exchange::make().value();
  std::unique_ptr<controller::Controller> controller;
  OwnAgent own_agent;
  std::optional<Hub> hub;
};

TEST_F(HubTest, AStrangerMayOnlyAskForTheAuthorityOrApply) {
  const net::Callee stranger{address, trust::kControllerTlsName, authority->certificate().pem()};
  for (const char* method : {net::kLinkMethod, net::kCallMethod, net::kAttachMethod, "/grpc.reflection/List"})
    expect_refusal(stranger, method, {greeting}, "no certificate");
  EXPECT_EQ(outcome(stranger, net::kAuthorityMethod, {""}).kind, net::Closure::Kind::ended);
  expect_refusal(stranger, net::kEnrolMethod, {"\xff\xff"}, "damaged");
  expect_refusal(stranger, net::kEnrolMethod, {std::string(1 << 20, 'x')}, "too long");
}

TEST_F(HubTest, TlsStopsAnotherAuthoritysCertificateAndAnExpiredOne) {
  const std::string other = folder + "/host";
  ASSERT_TRUE(trust::Authority::found(other, wall_clock()));
  auto foreign = trust::Authority::open(other).value();
  for (const net::Callee& callee :
       {as("n1", foreign), as("n2", *authority, wall_clock() - std::chrono::days{400})})
    EXPECT_EQ(outcome(callee, net::kLinkMethod, {greeting}).kind, net::Closure::Kind::lost);
}

TEST_F(HubTest, ACallerNoticesAServerOfAnotherName) {
  net::Callee callee = as("n1");
  callee.tls_name = trust::tls_name_of("n2");
  EXPECT_EQ(outcome(callee, net::kAuthorityMethod, {""}).kind, net::Closure::Kind::lost);
}

TEST_F(HubTest, AnAgentReportsOnlyWhatItSeesOnItsOwnNode) {
  const net::Callee n1 = as("n1");
  for (const Report& report : {Report{"n2", report::Hello{}}, Report{"n1", report::Silent{}}})
    expect_refusal(n1, net::kLinkMethod, {greeting, net::encode(net::Up{report})}, "only what it has seen");
}

TEST_F(HubTest, ALinkThatBreaksTheProtocolIsRefused) {
  const net::Callee n1 = as("n1");
  const std::string synced = net::encode(net::Up{net::up::Synced{}});
  expect_refusal(n1, net::kLinkMethod, {synced}, "out of turn");
  expect_refusal(n1, net::kLinkMethod, {greeting, greeting}, "out of turn");
  expect_refusal(n1, net::kLinkMethod, {greeting, synced}, "out of turn");
  expect_refusal(n1, net::kLinkMethod, {greeting, "\xff"}, "damaged");
  expect_refusal(n1, net::kLinkMethod, {greeting, std::string(2 << 20, 'x')}, "too long");
  expect_refusal(n1, net::kLinkMethod, {net::encode(net::Up{net::up::Greeting{{98, 99}}})}, "too new");
  expect_refusal(n1, net::kLinkMethod,
                 {net::encode(net::Up{net::up::Greeting{net::kSpoken, "0", "unix:/run/x"}})},
                 "not an address");
  expect_refusal(n1, net::kCallMethod, {"\xff"}, "malformed");
}

TEST_F(HubTest, ALaunchDoesNotTakeALinkThatWasMadeAfterIt) {
  const auto launch_of = [](JobId id) {
    Job job;
    job.submission = std::make_shared<Submission>();
    return Order{"n1", {id}, order::Launch{job}};
  };
  auto owned = std::make_unique<PromptedStream>();
  PromptedStream& stream = *owned;
  hub->links().send({launch_of(JobId{1})});
  hub->links().accept({{.address = "127.0.0.1:2", .name = "n1"}}, std::move(owned));
  stream.handlers.on_message(greeting);
  hub->links().send({launch_of(JobId{2})});

  const auto has_had = [&](JobId id) {
    return std::ranges::count(stream.sent, net::encode(net::Down{launch_of(id)})) > 0;
  };
  while (!has_had(JobId{2})) exchange->loop.turn();
  EXPECT_FALSE(has_had(JobId{1}));
}

TEST_F(HubTest, ARevokedCertificateIsRefusedOnAConnectionThatIsOpenAlready) {
  const net::Callee n1 = as("n1");
  EXPECT_EQ(outcome(n1, net::kAuthorityMethod, {""}).kind, net::Closure::Kind::ended);
  ASSERT_TRUE(authority->revoke("n1"));
  for (const char* method : {net::kLinkMethod, net::kCallMethod, net::kAttachMethod})
    expect_refusal(n1, method, {greeting}, "revoked");
}

TEST_F(HubTest, OnlyATicketForThoseTwoHostsReachesASupervisor) {
  const net::Callee n1 = as("n1");
  const auto with = [](std::string ticket) {
    return std::vector{net::encode(wire::Request{.call = wire::call::Tunnel{std::move(ticket)}})};
  };
  const trust::Ticket right{{JobId{1}}, UserId{1000}, "n1", "head"};
  expect_refusal(n1, net::kAttachMethod, with(trust::seal_ticket(right, trust::PrivateKey::generate())),
                 "not from this cluster");
  expect_refusal(n1, net::kAttachMethod, with(authority->seal({right.run, right.user, "n2", "head"})),
                 "another host");
  expect_refusal(n1, net::kAttachMethod, with(authority->seal({right.run, right.user, "n1", "n2"})),
                 "another node");
  expect_refusal(n1, net::kAttachMethod, {greeting}, "malformed");
  EXPECT_TRUE(own_agent.callers.empty());
  EXPECT_EQ(outcome(n1, net::kAttachMethod, with(authority->seal(right))).kind, net::Closure::Kind::ended);
  EXPECT_EQ(own_agent.callers, std::vector{right.user});
}

}  // namespace
}  // namespace allot::cluster
