#include "slurm/import/read/text.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/os/fd.h"
#include "base/text/strings.h"

namespace allot::slurm {

std::size_t bytes_of(const std::vector<Setting>& settings) {
  std::size_t bytes = sizeof(Association);
  for (const Setting& each : settings)
    bytes += sizeof each + each.key.size() + each.value.size() + each.origin.source.size();
  return bytes;
}

tl::unexpected<Error> too_much(const Origin& origin) {
  return fail_at(origin, "the settings up to here take over " + std::to_string(kMostRecordBytes >> 20) +
                             " MiB once they are written out");
}

Result<std::string> read_text(const std::string& path, std::size_t& budget_bytes) {
  const auto bytes = read_file(path, budget_bytes);
  if (!bytes && bytes.error().system_code == EFBIG)
    return fail_at({path}, "allot reads at most " + std::to_string(kMostInputBytes >> 20) +
                               " MiB of a file and what it includes");
  if (!bytes) return fail("cannot read " + printable(path) + ": " + std::strerror(bytes.error().system_code));
  budget_bytes -= bytes->size();
  if (bytes->find('\0') != std::string::npos)
    return fail_at({path}, "this is not plain text; if it is UTF-16, save it as UTF-8");
  return with_unix_line_ends(without_bom(*bytes));
}

tl::unexpected<Error> fail_at(const Origin& origin, std::string_view message) {
  return fail(origin.text() + ": " + printable(message));
}

std::optional<std::string> file_beside(const std::string& path, std::string_view name) {
  std::string other = folder_of(path).append(name);
  if (::access(other.c_str(), F_OK) != 0) return std::nullopt;
  return other;
}

std::string_view next_line(std::string_view& rest) {
  const auto [line, more] = cut(rest, '\n');
  rest = more.value_or("");
  return line;
}

}  // namespace allot::slurm
