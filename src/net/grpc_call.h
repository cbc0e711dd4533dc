// The state of one gRPC call, on either side, behind its Stream. Only network.cpp uses it.
//
// gRPC allows one read and one write at a time, and needs the call to last until each has completed. So every
// operation holds a reference, and completes as a task on the loop.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/generic/generic_stub.h>

#include <deque>
#include <memory>

#include "host/io/event_loop.h"
#include "net/stream.h"

namespace allot::net {

// What each tag on the completion queue points to. Whoever takes it off owns it.
using Completion = std::function<void(bool succeeded)>;

class GrpcCall : public std::enable_shared_from_this<GrpcCall> {
 public:
  GrpcCall(const GrpcCall&) = delete;
  GrpcCall& operator=(const GrpcCall&) = delete;
  virtual ~GrpcCall() = default;

  [[nodiscard]] std::unique_ptr<Stream> make_stream();
  // Ends every operation, and starts no more.
  void abandon();

 protected:
  explicit GrpcCall(host::EventLoop& loop) : linger_(loop) {}

  [[nodiscard]] void* tag(Completion then);
  void begin() { begun_ = true; }
  void stop_writing() { writes_refused_ = true; }
  void report(const Closure& closure);

  virtual void start_read(grpc::ByteBuffer& into, void* done) = 0;
  virtual void start_write(const grpc::ByteBuffer& message, void* done) = 0;
  // Our side has no more to send, and no write is under way.
  virtual void end_writing(const std::optional<std::string>& refusal) = 0;
  // No more will come.
  virtual void reading_ended() = 0;
  [[nodiscard]] virtual bool reads_to_the_end() const = 0;
  virtual void cancel() = 0;
  virtual void give_up_connection() {}

 private:
  class Handle;

  void close(std::optional<std::string> refusal);
  void read_next();
  void was_read(bool succeeded);
  void write_next();
  void was_written(bool succeeded);

  Stream::Handlers handlers_;  // empty once it is closed
  grpc::ByteBuffer incoming_;
  std::deque<std::string> unsent_;
  std::size_t unsent_bytes_ = 0;
  std::optional<std::string> refusal_;
  host::Timer linger_;

  bool begun_ = false;
  bool paused_ = false;
  bool closed_ = false;  // by our side
  bool abandoned_ = false;
  bool writes_refused_ = false;
  enum class Flow : std::uint8_t { idle, busy, over };
  Flow reading_ = Flow::idle;
  Flow writing_ = Flow::idle;
};

class ClientCall final : public GrpcCall {
 public:
  // `on_failure` is called if the channel is of no further use.
  ClientCall(host::EventLoop& loop, host::Callback on_failure)
      : GrpcCall(loop), on_failure_(std::move(on_failure)) {}
  // Requires: a message is sent before the stream is listened to.
  void start(const std::shared_ptr<grpc::Channel>& channel, const std::string& method,
             grpc::CompletionQueue& queue);

 private:
  void start_read(grpc::ByteBuffer& into, void* done) override { call_->Read(&into, done); }
  void start_write(const grpc::ByteBuffer& message, void* done) override { call_->Write(message, done); }
  void end_writing(const std::optional<std::string>& refusal) override;
  void reading_ended() override;
  [[nodiscard]] bool reads_to_the_end() const override { return true; }
  void cancel() override { context_.TryCancel(); }
  void give_up_connection() override { on_failure_(); }

  host::Callback on_failure_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  grpc::Status status_;
};

class ServerCall final : public GrpcCall {
 public:
  explicit ServerCall(host::EventLoop& loop) : GrpcCall(loop) {}
  // `on_arrival` is never called if the server stops first.
  void await(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& queue,
             std::function<void(ServerCall&)> on_arrival);
  [[nodiscard]] const grpc::GenericServerContext& context() const { return context_; }

 private:
  void start_read(grpc::ByteBuffer& into, void* done) override { call_.Read(&into, done); }
  void start_write(const grpc::ByteBuffer& message, void* done) override { call_.Write(message, done); }
  void end_writing(const std::optional<std::string>& refusal) override;
  void reading_ended() override { report({}); }
  [[nodiscard]] bool reads_to_the_end() const override { return false; }
  void cancel() override { context_.TryCancel(); }

  grpc::GenericServerContext context_;
  grpc::GenericServerAsyncReaderWriter call_{&context_};
};

}  // namespace allot::net
