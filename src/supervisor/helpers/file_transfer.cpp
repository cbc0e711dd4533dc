#include "supervisor/helpers/file_transfer.h"

#include "supervisor/helpers/file_writer.h"

namespace allot::supervisor {

FileTransfer::FileTransfer(host::EventLoop& loop, host::Channel& sbcast, Fd writer)
    : sbcast_(sbcast), link_(loop, sbcast, std::move(writer), [this] { hear_writer(); }) {}

void FileTransfer::hear_writer() {
  if (finished_) return;
  const auto send = [&](const session::FromSupervisor& message) { sbcast_.send(message); };
  if (const auto more = link_.read()) {
    if (said_.empty() && more->starts_with(kFileOpened)) send(session::FileOpened{});
    said_ += *more;
    return;
  }
  finished_ = true;
  const std::string last = said_.substr(said_.starts_with(kFileOpened) ? 1 : 0);
  if (last.starts_with(kFileWritten)) return send(session::FileWritten{});
  send(session::Failed{
      last.starts_with(kFileFailed)
          ? last.substr(1)
          : "the process that writes the file was killed; a file that is kept in memory, as in "
            "/dev/shm, counts towards the job's --mem"});
}

}  // namespace allot::supervisor
