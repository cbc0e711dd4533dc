// One file on its way from sbcast to the process that writes it. Destroying this calls the file off.
#pragma once

#include "supervisor/helpers/helper_link.h"

namespace allot::supervisor {

class FileTransfer {
 public:
  // `writer` is the stream to a write_file(). `sbcast` must outlive this.
  FileTransfer(host::EventLoop& loop, host::Channel& sbcast, Fd writer);

  // False if sbcast has overrun its window.
  [[nodiscard]] bool feed(std::string_view bytes) { return link_.feed(bytes); }
  // sbcast has been sent the outcome.
  [[nodiscard]] bool finished() const { return finished_; }

 private:
  void hear_writer();

  host::Channel& sbcast_;
  HelperLink link_;
  std::string said_;
  bool finished_ = false;
};

}  // namespace allot::supervisor
