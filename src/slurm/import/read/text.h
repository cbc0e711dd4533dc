// The text of Slurm's files.
#pragma once

#include <optional>

#include "base/result.h"
#include "slurm/import/records.h"

namespace allot::slurm {

inline constexpr std::size_t kMostInputBytes = 32 << 20;  // of one file, with all that it includes

// Of settings, once each default and each command for many has been written out.
inline constexpr std::size_t kMostRecordBytes = 256 << 20;

// What they take in memory, roughly.
[[nodiscard]] std::size_t bytes_of(const std::vector<Setting>& settings);
[[nodiscard]] tl::unexpected<Error> too_much(const Origin& origin);

// With Unix line ends and no byte-order mark. `budget_bytes` is what may yet be read, and shrinks.
[[nodiscard]] Result<std::string> read_text(const std::string& path, std::size_t& budget_bytes);

// "slurm.conf:12: MESSAGE". A message never quotes what might be a password.
[[nodiscard]] tl::unexpected<Error> fail_at(const Origin& origin, std::string_view message);

// With its last slash, or empty.
[[nodiscard]] inline std::string folder_of(const std::string& path) {
  return path.substr(0, path.rfind('/') + 1);
}
// The path of that file in the folder of `path`, if it exists.
[[nodiscard]] std::optional<std::string> file_beside(const std::string& path, std::string_view name);

// Takes the first line off `rest`, and returns it without its newline.
[[nodiscard]] std::string_view next_line(std::string_view& rest);

}  // namespace allot::slurm
