#include "net/network.h"

#include <absl/synchronization/mutex.h>
#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <cstdlib>
#include <map>
#include <thread>

#include "net/grpc_call.h"
#include "net/lobby.h"
#include "net/refusals.h"
#include "wire/framing.h"

namespace allot::net {
namespace {

namespace tls = grpc::experimental;

constexpr int kPingEveryMs = 20'000;
constexpr int kPingPatienceMs = 10'000;
constexpr int kConnectPatienceMs = 10'000;
constexpr int kIdleConnectionMs = 600'000;
constexpr int kCallsPerConnection = 50'000;
constexpr int kEnvelopeBytes = 1 << 20;
// Calls beyond these wait inside gRPC.
constexpr int kCallsAwaited = 16;

void log_for_grpc(gpr_log_func_args* line) { log_refusal(std::string{"gRPC: "} + line->message); }

// gRPC wants an authority even where it verifies nothing, and a host need not have the public ones. This
// one's key was thrown away.
constexpr const char* kUnusedAuthority = R"(-----BEGIN CERTIFICATE-----
MIHKMH4CAQEwBQYDK2VwMBExDzANBgNVBAMMBnVudXNlZDAgFw0yNjEyMzAwNjE0
NThaGA8yMTI2MTIwNjA2MTQ1OFowETEPMA0GA1UEAwwGdW51c2VkMCowBQYDK2Vw
AyEAE9A7rebpUuVq1wHzFEgYhSpVW7Bgi/nexSAAbJ56SKwwBQYDK2VwA0EAxOzR
hmn82N0jAMx7L2xP5dXAJknyN8ooVR2JTOhDH8biVRy/HVI6TKjLr+Cw91/MALye
WD9WYC09u2q8lQQRAg==
-----END CERTIFICATE-----
)";

std::shared_ptr<grpc::ChannelCredentials> credentials_for(const Callee& callee) {
  if (!callee.authority.empty())
    return grpc::SslCredentials({callee.authority, callee.identity, callee.identity});
  tls::TlsChannelCredentialsOptions options;
  options.set_certificate_provider(std::make_shared<tls::StaticDataCertificateProvider>(kUnusedAuthority));
  options.watch_root_certs();
  options.set_verify_server_certs(false);
  options.set_certificate_verifier(std::make_shared<tls::NoOpCertificateVerifier>());
  options.set_check_call_host(false);
  return tls::TlsCredentials(options);
}

std::shared_ptr<grpc::Channel> make_channel(const Callee& callee) {
  grpc::ChannelArguments arguments;
  arguments.SetSslTargetNameOverride(callee.tls_name);
  arguments.SetMaxReceiveMessageSize(static_cast<int>(wire::kMaxReplyBytes) + kEnvelopeBytes);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kConnectPatienceMs);  // gRPC's name for that
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingEveryMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingPatienceMs);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return grpc::CreateCustomChannel("dns:///" + callee.address.text(), credentials_for(callee), arguments);
}

std::shared_ptr<grpc::ServerCredentials> credentials_for(const Service& service) {
  tls::TlsServerCredentialsOptions options{std::make_shared<tls::FileWatcherCertificateProvider>(
      service.identity_file, service.identity_file, service.authority_file,
      static_cast<unsigned>(service.reread_every.count()))};
  options.watch_identity_key_cert_pairs();
  options.watch_root_certs();
  options.set_cert_request_type(GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
  return tls::TlsServerCredentials(options);
}

void set_limits(grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(wire::kMaxRequestBytes) + kEnvelopeBytes);
  // A small message could otherwise unpack to any size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kCallsPerConnection);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kConnectPatienceMs);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, kIdleConnectionMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kPingEveryMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingPatienceMs);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
}

Peer peer_of(const grpc::GenericServerContext& context) {
  const std::string where = context.peer();  // "ipv4:10.0.0.7:40112"
  Peer peer{where.substr(where.find(':') + 1)};
  const auto authentication = context.auth_context();
  if (!authentication || !authentication->IsPeerAuthenticated()) return peer;
  const auto only = [&](const char* property) {
    const auto values = authentication->FindPropertyValues(property);
    return values.size() == 1 ? std::string{values.front().begin(), values.front().end()} : "";
  };
  peer.name = only(GRPC_X509_CN_PROPERTY_NAME);
  peer.certificate = only(GRPC_X509_PEM_CERT_PROPERTY_NAME);
  return peer;
}

class GrpcNetwork final : public Network {
 public:
  GrpcNetwork(host::EventLoop& loop, host::Post& post)
      : loop_(loop),
        post_(post),
        queue_(builder_.AddCompletionQueue()),
        thread_([this] { pass_on_completions(); }) {}

  ~GrpcNetwork() override {
    for (const auto& each : calls_) {
      if (const auto call = each.lock()) call->abandon();
    }
    if (server_) server_->Shutdown(std::chrono::system_clock::now());
    queue_->Shutdown();
    thread_.join();
    post_.discard();
  }

  std::unique_ptr<Stream> call(const Callee& callee, const std::string& method,
                               std::string first_message) override {
    const std::string key = callee.address.text() + ' ' + callee.tls_name;
    Connection& connection = connections_[key];
    const std::string parties = callee.authority + callee.identity;
    if (!connection.channel || connection.parties != parties) connection = {make_channel(callee), parties};
    const auto made =
        std::make_shared<ClientCall>(loop_, [this, key, used = std::weak_ptr{connection.channel}] {
          const auto found = connections_.find(key);
          if (found != connections_.end() && found->second.channel == used.lock()) connections_.erase(found);
        });
    remember(made);
    made->start(connection.channel, method, *queue_);
    auto stream = made->make_stream();
    stream->send(std::move(first_message));
    return stream;
  }

  Result<> serve(const Service& service, Acceptor accept) override {
    auto listeners = listen_on(service.address);
    ALLOT_TRY(listeners);
    accept_ = std::move(accept);
    set_limits(builder_);
    using Source = grpc::ServerBuilder::experimental_type::ExternalConnectionType;
    entrance_ =
        builder_.experimental().AddExternalConnectionAcceptor(Source::FROM_FD, credentials_for(service));
    builder_.RegisterAsyncGenericService(&service_);
    server_ = builder_.BuildAndStart();
    if (!server_) return fail("cannot listen on " + service.address.text());
    for (int count = 0; count < kCallsAwaited; ++count) await_call();
    lobby_.emplace(loop_, std::move(*listeners), std::bind_front(&GrpcNetwork::hand_over, this));
    return {};
  }

 private:
  struct Connection {
    std::shared_ptr<grpc::Channel> channel;
    std::string parties;  // a renewed certificate needs a new channel
  };

  // With the options that gRPC gives the connections that it accepts itself.
  void hand_over(Fd connection) {
    const int yes = 1;
    ::setsockopt(connection.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    ::setsockopt(connection.get(), IPPROTO_TCP, TCP_USER_TIMEOUT, &kPingPatienceMs, sizeof kPingPatienceMs);
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters arrival{.fd =
                                                                                        connection.release()};
    entrance_->HandleNewConnection(&arrival);
  }

  void pass_on_completions() {
    void* tag = nullptr;
    for (bool succeeded = false; queue_->Next(&tag, &succeeded);) {
      std::shared_ptr<Completion> completion{static_cast<Completion*>(tag)};
      // Moved, so that the last reference to a call is never dropped on this thread.
      post_([then = std::move(completion), succeeded] { (*then)(succeeded); });
    }
  }

  void await_call() {
    const auto awaited = std::make_shared<ServerCall>(loop_);
    remember(awaited);
    awaited->await(service_, *queue_, [this](ServerCall& call) {
      await_call();
      const Peer peer = peer_of(call.context());
      if (!peer.certificate.empty()) lobby_->recognise(peer.address);
      accept_(call.context().method(), peer, call.make_stream());
    });
  }

  void remember(const std::shared_ptr<GrpcCall>& call) {
    if (calls_.size() == calls_.capacity()) {
      std::erase_if(calls_, [](const auto& each) { return each.expired(); });
      calls_.reserve(2 * calls_.size());
    }
    calls_.push_back(call);
  }

  host::EventLoop& loop_;
  host::Post& post_;
  grpc::AsyncGenericService service_;
  grpc::ServerBuilder builder_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> entrance_;
  std::optional<Lobby> lobby_;
  Acceptor accept_;
  std::map<std::string, Connection> connections_;
  std::vector<std::weak_ptr<GrpcCall>> calls_;
  std::thread thread_;
};

}  // namespace

void prepare_process() {
  // Names are then looked up as every other program on the host does it.
  ::setenv("GRPC_DNS_RESOLVER", "native", 1);  // NOLINT(concurrency-mt-unsafe): there are no threads yet
  gpr_set_log_function(log_for_grpc);
  // Debian's Abseil is built with this check on, which makes every lock of gRPC's search a graph.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

std::unique_ptr<Network> Network::make(host::EventLoop& loop, host::Post& post) {
  return std::make_unique<GrpcNetwork>(loop, post);
}

}  // namespace allot::net
