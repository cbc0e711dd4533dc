// The named pipe through which a run's processes tell of the modules that they have. Each line is a
// LOADEDMODULES. It is no file, which they could make fill the daemon's disk.
//
// It is the job's owner's, so it tells what they let it tell.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "host/io/event_loop.h"
#include "host/spool.h"

namespace allot::supervisor {

// Makes it, and the hook with which Lmod adds a line whenever the modules change. Gives our end.
[[nodiscard]] Result<Fd> start_record(const host::RunFolder& folder, const Identity& owner);

// Keeps each line that comes once, up to a limit, and drops the rest.
class ModuleRecord {
 public:
  ModuleRecord(host::EventLoop& loop, Fd pipe);

  // With all that has been written so far.
  [[nodiscard]] const std::string& text();

 private:
  // Whether there may be more.
  bool read_some();
  void keep(std::string_view line);

  Fd pipe_;
  host::Watch watch_;
  std::string unfinished_line_;
  std::set<std::string, std::less<>> known_;
  std::string text_;
};

// For the launcher. What a script has only `inherited` counts unless it goes on to change its modules.
enum class Origin : std::uint8_t { inherited, chosen };
void add_to_record(const host::RunFolder& folder, const std::string& loaded, Origin origin);

// `seen` are the lists that running processes were found to have.
[[nodiscard]] std::vector<std::string> modules_in(std::string_view record,
                                                  const std::vector<std::string>& seen);

}  // namespace allot::supervisor
