// Ownership of a file descriptor, and whole reads and writes on one.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace allot {

class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept {
    reset(other.release());
    return *this;
  }
  ~Fd() { reset(); }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  int release() { return std::exchange(fd_, -1); }
  void reset(int fd = -1);

 private:
  int fd_ = -1;
};

// Two connected unix stream sockets, close-on-exec.
[[nodiscard]] Result<std::pair<Fd, Fd>> socket_pair();

// Blocks until every byte is written, also on a non-blocking descriptor.
[[nodiscard]] Result<> write_all(int fd, std::string_view bytes);

// Reads to the end. Fails with EFBIG as soon as there are more than `max_bytes`.
[[nodiscard]] Result<std::string> read_all(int fd, std::size_t max_bytes);
[[nodiscard]] Result<std::string> read_file(const std::string& path, std::size_t max_bytes);

}  // namespace allot
