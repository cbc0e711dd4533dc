#include "net/grpc_call.h"

#include "base/text/strings.h"

namespace allot::net {
namespace {

// How long a closed call may take to get its last messages across.
constexpr Seconds kLinger{30};

Closure closure_of(const grpc::Status& status) {
  if (status.ok()) return {};
  const bool refused = status.error_code() == grpc::StatusCode::PERMISSION_DENIED;
  std::string why = status.error_message();
  // gRPC wraps the cause of a failed connection in words of its own.
  for (const std::string_view wrapping : {"last error: ", "UNKNOWN: ", "UNAVAILABLE: ", "remote host: "}) {
    if (const auto at = why.rfind(wrapping); !refused && at != why.npos) why.erase(0, at + wrapping.size());
  }
  return {refused ? Closure::Kind::refused : Closure::Kind::lost, printable(why)};
}

}  // namespace

class GrpcCall::Handle final : public Stream {
 public:
  explicit Handle(std::shared_ptr<GrpcCall> call) : call_(std::move(call)) {}
  ~Handle() override { call_->close(std::nullopt); }

  void listen(Handlers handlers) override {
    if (!call_->closed_) call_->handlers_ = std::move(handlers);
    call_->read_next();
  }

  void pause(bool paused) override {
    call_->paused_ = paused;
    call_->read_next();
  }

  void send(std::string message) override {
    if (call_->closed_ || call_->writing_ == Flow::over) return;
    call_->unsent_bytes_ += message.size();
    call_->unsent_.push_back(std::move(message));
    call_->write_next();
  }

  [[nodiscard]] std::size_t unsent_bytes() const override { return call_->unsent_bytes_; }
  void refuse(const std::string& why) override { call_->close(why); }

  void abandon() override {
    call_->give_up_connection();
    call_->abandon();
  }

 private:
  std::shared_ptr<GrpcCall> call_;
};

std::unique_ptr<Stream> GrpcCall::make_stream() { return std::make_unique<Handle>(shared_from_this()); }

void* GrpcCall::tag(Completion then) {
  return new Completion{[self = shared_from_this(), then = std::move(then)](bool succeeded) {
    if (!self->abandoned_) then(succeeded);
  }};
}

void GrpcCall::close(std::optional<std::string> refusal) {
  if (std::exchange(closed_, true)) return;
  handlers_ = {};
  refusal_ = std::move(refusal);
  linger_.set(kLinger, [this] { abandon(); });
  write_next();
  read_next();
}

void GrpcCall::abandon() {
  closed_ = true;
  handlers_ = {};
  if (!std::exchange(abandoned_, true) && begun_) cancel();
}

void GrpcCall::report(const Closure& closure) {
  if (const auto on_close = std::exchange(handlers_, {}).on_close) on_close(closure);
}

// A client that has closed reads on, since only the server's end shows that its own messages have arrived.
void GrpcCall::read_next() {
  const bool wanted = closed_ ? reads_to_the_end() : handlers_.on_message && !paused_;
  if (!begun_ || abandoned_ || reading_ != Flow::idle || !wanted) return;
  reading_ = Flow::busy;
  start_read(incoming_, tag([this](bool succeeded) { was_read(succeeded); }));
}

void GrpcCall::was_read(bool succeeded) {
  reading_ = succeeded ? Flow::idle : Flow::over;
  if (!succeeded) return reading_ended();
  grpc::Slice whole;
  std::ignore = incoming_.DumpToSingleSlice(&whole);
  incoming_.Clear();
  if (const auto on_message = handlers_.on_message) on_message({whole.begin(), whole.end()});
  read_next();
}

void GrpcCall::write_next() {
  if (!begun_ || abandoned_ || writes_refused_ || writing_ != Flow::idle) return;
  if (!unsent_.empty()) {
    writing_ = Flow::busy;
    const grpc::Slice bytes{unsent_.front()};
    start_write({&bytes, 1}, tag([this](bool succeeded) { was_written(succeeded); }));
  } else if (closed_) {
    writing_ = Flow::over;
    end_writing(refusal_);
  }
}

// A failed write shows as the end of reading.
void GrpcCall::was_written(bool succeeded) {
  writing_ = succeeded ? Flow::idle : Flow::over;
  unsent_bytes_ -= unsent_.front().size();
  unsent_.pop_front();
  write_next();
  if (const auto on_drained = handlers_.on_drained; on_drained && succeeded && unsent_.empty()) on_drained();
}

void ClientCall::start(const std::shared_ptr<grpc::Channel>& channel, const std::string& method,
                       grpc::CompletionQueue& queue) {
  // The headers then go out with the first message, and starting completes nothing.
  context_.set_initial_metadata_corked(true);
  call_ = grpc::GenericStub{channel}.PrepareCall(&context_, method, &queue);
  call_->StartCall(nullptr);
  begin();
}

void ClientCall::end_writing(const std::optional<std::string>& /*refusal*/) {
  call_->WritesDone(tag([](bool /*succeeded*/) {}));
}

void ClientCall::reading_ended() {
  call_->Finish(&status_, tag([this](bool /*succeeded*/) {
    const Closure closure = closure_of(status_);
    // gRPC would fail each call on this channel until a pause of its own choosing was over.
    if (status_.error_code() == grpc::StatusCode::UNAVAILABLE) on_failure_();
    stop_writing();
    report(closure);
  }));
}

void ServerCall::await(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& queue,
                       std::function<void(ServerCall&)> on_arrival) {
  service.RequestCall(&context_, &call_, &queue, &queue,
                      tag([this, on_arrival = std::move(on_arrival)](bool succeeded) {
                        if (!succeeded) return;
                        begin();
                        on_arrival(*this);
                      }));
}

void ServerCall::end_writing(const std::optional<std::string>& refusal) {
  const grpc::Status status =
      refusal ? grpc::Status{grpc::StatusCode::PERMISSION_DENIED, *refusal} : grpc::Status::OK;
  call_.Finish(status, tag([](bool /*succeeded*/) {}));
}

}  // namespace allot::net
