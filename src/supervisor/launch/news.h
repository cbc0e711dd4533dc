// What a step's processes tell the supervisor before they exec. They share one packet socket, which closes
// when the last has done so.
#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <string>

#include "base/os/fd.h"

namespace allot::supervisor {

struct News {
  enum class Kind : std::uint8_t {
    task_started,  // `streams` are the supervisor's ends of those that are relayed
    pmi_socket,    // `streams` holds the server's end of the task's PMI_FD
    error_file,    // `streams` holds the batch script's standard error
    failed,        // the step cannot run, for the reason in `text`
    over,          // there will be no more
  };

  Kind kind = Kind::over;
  std::uint32_t task = 0;  // an index into the plan's
  pid_t pid = 0;
  std::array<Fd, 3> streams;  // by their numbers in the task
  std::string text;
};

void send_news(int socket, const News& news);

// Does not wait.
[[nodiscard]] std::optional<News> receive_news(int socket);

// Whether keeping this new descriptor leaves the supervisor enough to watch and kill its job with.
[[nodiscard]] bool can_spare(const Fd& fd);

}  // namespace allot::supervisor
