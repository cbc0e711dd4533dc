#include "cli/allot/answers/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <memory>

#include "base/os/fd.h"

namespace allot::cli::answers {
namespace {

bool add(archive* out, const std::string& path, const std::string& bytes) {
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry{archive_entry_new(),
                                                                            archive_entry_free};
  archive_entry_set_pathname(entry.get(), path.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(bytes.size()));
  archive_entry_set_mtime(entry.get(), unix_seconds(wall_clock()), 0);
  return archive_write_header(out, entry.get()) == ARCHIVE_OK &&
         archive_write_data(out, bytes.data(), bytes.size()) >= 0;
}

}  // namespace

Result<> write_archive(const Packed& packed, const std::string& folder) {
  const Fd file{::open(packed.archive.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
  if (!file) return fail_errno("cannot make " + packed.archive);
  const std::unique_ptr<archive, decltype(&archive_write_free)> out{archive_write_new(), archive_write_free};
  bool is_whole = archive_write_set_format_ustar(out.get()) == ARCHIVE_OK &&
                  archive_write_add_filter_gzip(out.get()) == ARCHIVE_OK &&
                  archive_write_open_fd(out.get(), file.get()) == ARCHIVE_OK;
  for (const Packed::Entry& entry : packed.entries)
    is_whole = is_whole && add(out.get(), folder + '/' + entry.name, entry.bytes);
  if (is_whole && archive_write_close(out.get()) == ARCHIVE_OK) return {};
  ::unlink(packed.archive.c_str());
  return fail("cannot write " + packed.archive + ": " + std::strerror(archive_errno(out.get())));
}

}  // namespace allot::cli::answers
