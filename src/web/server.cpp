// The only file that knows Boost.Beast, which is slow to compile.
#include "web/server.h"

#include <fcntl.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <set>

#include "base/text/strings.h"
#include "web/json.h"

namespace allot::web {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Code = boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr Millis kPauseAfterFailedAccept{100};
constexpr Seconds kLingering{2};

class Connection;

struct Shared {
  Handler handler;
  std::string headers;  // as lines
  std::set<Connection*> connections;
};

Request request_of(const http::request<http::string_body>& message) {
  const std::string method{message.method() == http::verb::head ? "GET" : message.method_string()};
  Request request{method, std::string{message.target()}};
  for (const auto& field : message) {
    const auto [entry, is_new] = request.headers.try_emplace(to_lower(field.name_string()));
    entry->second.append(is_new ? "" : ",").append(std::string_view{field.value()});
  }
  return request;
}

// Nothing if the client has merely gone.
std::optional<Failure> complaint_about(const Code& code) {
  if (code == http::error::header_limit || code == http::error::buffer_overflow)
    return Failure{Status::headers_too_large, "The request's address and headers are over 16 KiB."};
  if (code == http::error::body_limit) return Failure{Status::too_large, "The request's body is over 1 KiB."};
  const bool is_about_http = code.category() == Code{http::error::bad_method}.category();
  if (!is_about_http || code == http::error::end_of_stream || code == http::error::partial_message)
    return std::nullopt;
  return Failure{Status::bad_request, "That is not a request of plain HTTP/1.1."};
}

// It lasts for as long as an operation of its own is under way.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Tcp::socket socket, Shared& shared)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), shared_(shared) {
    shared_.connections.insert(this);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { shared_.connections.erase(this); }

  void read() {
    parser_.emplace();
    parser_->header_limit(kMostHeaderBytes);
    parser_->body_limit(kMostBodyBytes);
    await(kClientPatience);
    http::async_read(socket_, buffer_, *parser_,
                     [self = shared_from_this()](const Code& code, std::size_t) { self->take(code); });
  }

  void close() {
    shared_.connections.erase(this);
    Code ignored;
    std::ignore = socket_.close(ignored);
    timer_.cancel();
  }

  // The lesser is closed first, to make room.
  [[nodiscard]] auto claim() const { return std::pair{awaits_answer_, timer_.expiry()}; }

 private:
  void await(Seconds patience) {
    timer_.expires_after(patience);
    timer_.async_wait([self = shared_from_this(), turn = ++turn_](const Code& code) {
      if (code || turn != self->turn_) return;
      if (!self->awaits_answer_) return self->close();
      self->write(response_of(Failure{Status::unavailable, "The cluster has not answered in 30 seconds."}));
    });
  }

  void take(const Code& code) {
    if (code) {
      const auto complaint = complaint_about(code);
      keeps_alive_ = wants_only_head_ = false;
      return complaint ? write(response_of(*complaint)) : close();
    }
    keeps_alive_ = parser_->keep_alive();
    wants_only_head_ = parser_->get().method() == http::verb::head;
    awaits_answer_ = true;
    await(kAnswerPatience);
    const auto respond = [weak = weak_from_this(), executor = socket_.get_executor(),
                          turn = turn_](Response made) {
      asio::post(executor, [weak, turn, response = std::move(made)] {
        if (const auto self = weak.lock(); self && self->turn_ == turn) self->write(response);
      });
    };
    shared_.handler(request_of(parser_->get()), respond);
  }

  void write(const Response& response) {
    const auto status = static_cast<unsigned>(response.status);
    body_ = response.body;
    head_ = "HTTP/1.1 " + std::to_string(status) + ' ' +
            std::string{http::obsolete_reason(http::int_to_status(status))} + "\r\n" + shared_.headers +
            "Content-Type: " + std::string{response.media_type} +
            "\r\nContent-Length: " + std::to_string(body_->size()) +
            (response.status == Status::unauthorized ? "\r\nWWW-Authenticate: Bearer" : "") +
            (keeps_alive_ ? "\r\nConnection: keep-alive\r\n\r\n" : "\r\nConnection: close\r\n\r\n");
    awaits_answer_ = false;
    await(kClientPatience);
    const std::array parts{asio::buffer(std::as_const(head_)),
                           asio::buffer(*body_, wants_only_head_ ? 0 : body_->size())};
    asio::async_write(socket_, parts, [self = shared_from_this()](const Code& code, std::size_t) {
      if (code) return self->close();
      if (self->keeps_alive_) return self->read();
      Code ignored;
      std::ignore = self->socket_.shutdown(Tcp::socket::shutdown_send, ignored);
      self->await(kLingering);
      self->drain();
    });
  }

  // To close with unread input would reset the connection, and the client might lose the response.
  void drain() {
    buffer_.clear();
    socket_.async_read_some(
        buffer_.prepare(kMostHeaderBytes),
        [self = shared_from_this()](const Code& code, std::size_t) { code ? self->close() : self->drain(); });
  }

  Tcp::socket socket_;
  asio::steady_timer timer_;
  Shared& shared_;
  boost::beast::flat_buffer buffer_{2 * kMostHeaderBytes};
  std::optional<http::request_parser<http::string_body>> parser_;
  std::string head_;
  std::shared_ptr<const std::string> body_;
  std::uint64_t turn_ = 0;  // of waiting; what was meant for an earlier one is dropped
  bool awaits_answer_ = false;
  bool keeps_alive_ = false;
  bool wants_only_head_ = false;
};

class BeastServer final : public Server {
 public:
  // Throws what Asio does.
  explicit BeastServer(const Tcp::endpoint& place) : acceptor_(context_, place) {
    ::fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
  }

  [[nodiscard]] Endpoint endpoint() const override {
    const Tcp::endpoint place = acceptor_.local_endpoint();
    return {place.address().to_string(), place.port(), place.address().is_loopback()};
  }

  void run(Handler handler, Headers headers) override {
    shared_.handler = std::move(handler);
    for (const auto& [name, value] : headers)
      shared_.headers.append(name).append(": ").append(value) += "\r\n";
    signals_.async_wait([this](const Code&, int) { context_.stop(); });
    accept();
    context_.run();
  }

 private:
  void accept() {
    acceptor_.async_accept([this](const Code& code, Tcp::socket socket) {
      if (!code) {
        admit(std::move(socket));
        return accept();
      }
      pause_.expires_after(kPauseAfterFailedAccept);
      pause_.async_wait([this](const Code&) { accept(); });
    });
  }

  void admit(Tcp::socket socket) {
    ::fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
    Code ignored;
    std::ignore = socket.set_option(Tcp::no_delay{true}, ignored);
    if (shared_.connections.size() >= kMostConnections)
      (*std::ranges::min_element(shared_.connections, {}, &Connection::claim))->close();
    std::make_shared<Connection>(std::move(socket), shared_)->read();
  }

  Shared shared_;  // first, since the context's end is that of the connections
  asio::io_context context_;
  Tcp::acceptor acceptor_;
  asio::signal_set signals_{context_, SIGINT, SIGTERM};
  asio::steady_timer pause_{context_};
};

}  // namespace

Result<std::unique_ptr<Server>> Server::listen(const std::string& address, std::uint16_t port) {
  Code code;
  const asio::ip::address parsed = asio::ip::make_address(address, code);
  if (code)
    return fail("'" + printable(address) + "' is not an address; give one such as 10.0.0.1, 0.0.0.0 or ::");
  try {
    return std::make_unique<BeastServer>(Tcp::endpoint{parsed, port});
  } catch (const boost::system::system_error& error) {
    return tl::make_unexpected(Error{
        "cannot listen on port " + std::to_string(port) + " of " + address + ": " + error.code().message(),
        error.code().value()});
  }
}

}  // namespace allot::web
