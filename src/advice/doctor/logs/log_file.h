// A job's log, open for reading.
#pragma once

#include <optional>

#include "base/os/fd.h"
#include "model/job/request.h"

namespace allot::advice {

class LogFile {
 public:
  // Only a regular file. Root opens it with only the rights of `owner`, since that user chose the path. Other
  // threads keep their rights meanwhile.
  [[nodiscard]] static Result<LogFile> open(const std::string& path, const std::optional<Identity>& owner);

  // These two are as of its opening.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Instant changed() const { return changed_; }
  // Fewer at its end.
  [[nodiscard]] Result<std::string> read(std::uint64_t offset, std::uint64_t count) const;

 private:
  LogFile(std::string path, Fd file, std::uint64_t size, Instant changed)
      : path_(std::move(path)), file_(std::move(file)), size_(size), changed_(changed) {}

  std::string path_;
  Fd file_;
  std::uint64_t size_;
  Instant changed_;
};

}  // namespace allot::advice
