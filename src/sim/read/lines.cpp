#include "sim/read/lines.h"

#include <unistd.h>
#include <zlib.h>

#include <memory>

#include "base/text/strings.h"

namespace allot::sim {
namespace {

constexpr std::size_t kLongestLine = 1 << 20;
constexpr std::uint64_t kMostLines = 100'000'000;
constexpr unsigned kChunkBytes = 1 << 16;

using File = std::unique_ptr<gzFile_s, decltype(&gzclose)>;

auto too_long(std::uint64_t line) { return fail("line " + std::to_string(line) + " is over 1 MiB long"); }

// Says whether there may be more.
Result<bool> read_more(const File& file, std::string& buffer) {
  const std::size_t had = buffer.size();
  buffer.resize(had + kChunkBytes);
  const int got = gzread(file.get(), &buffer[had], kChunkBytes);
  int code = Z_OK;
  gzerror(file.get(), &code);
  if (code == Z_ERRNO) return fail_errno("cannot read it");
  if (code != Z_OK) return fail("it is a gzip file that is damaged or cut short; fetch it again");
  buffer.resize(had + static_cast<std::size_t>(got));
  if (buffer.find('\0', had) != std::string::npos)
    return fail("it is not plain text; unpack it unless it is gzip, and save it as UTF-8 if it is UTF-16");
  return got > 0;
}

// Leaves the rest in the buffer. `number` is that of the last line taken.
Result<> take_whole_lines(std::string& buffer, std::uint64_t& number, const LineTaker& take) {
  std::size_t begin = 0;
  // A final CR may be half of a CRLF, and so waits for what follows.
  for (std::size_t end = 0; (end = buffer.find_first_of("\r\n", begin)) != std::string::npos;) {
    if (buffer[end] == '\r' && end + 1 == buffer.size()) break;
    if (end - begin > kLongestLine) return too_long(number + 1);
    const auto line = trim(without_bom(std::string_view{buffer}.substr(begin, end - begin)));
    begin = end + (buffer[end] == '\r' && buffer[end + 1] == '\n' ? 2 : 1);
    if (++number > kMostLines) return fail("it has over 100 million lines; replay a part of it");
    if (!line.empty()) ALLOT_TRY(take(line, number));
  }
  buffer.erase(0, begin);
  return {};
}

}  // namespace

Result<> for_each_line(const std::string& path, const LineTaker& take) {
  const File file{path == "-" ? gzdopen(::dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose};
  if (!file) return fail_errno("cannot open it");
  std::string buffer;
  std::uint64_t number = 0;
  for (bool is_last = false; !is_last;) {
    const auto has_more = read_more(file, buffer);
    ALLOT_TRY(has_more);
    is_last = !*has_more;
    if (is_last) buffer += '\n';
    ALLOT_TRY(take_whole_lines(buffer, number, take));
    if (buffer.size() > kLongestLine + 1) return too_long(number + 1);  // it may end in a CR
  }
  return {};
}

}  // namespace allot::sim
