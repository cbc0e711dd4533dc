#include "supervisor/modules/record.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "base/text/strings.h"
#include "model/hosts/modules.h"
#include "supervisor/launch/user.h"

namespace allot::supervisor {
namespace {

constexpr std::size_t kRecordBytes = 1 << 20;
constexpr std::size_t kRecordLines = 4096;
// It takes no more to empty a pipe.
constexpr int kLastReads = 16;
constexpr char kInherited = '<';
constexpr char kChosen = '=';

// Lmod reads the SitePackage.lua of the last folder on LMOD_PACKAGE_PATH. Its exit hooks are a list, so that
// one more replaces none of the site's.
constexpr std::string_view kHook =
    R"lua(-- Notes for allot which modules this job loads, and hands over to the site's own SitePackage.
local folder = debug.getinfo(1, "S").source:match("^@(.*)/[^/]*$")

local function without(list, separator, start)
  local kept = {}
  for item in list:gmatch("[^" .. separator .. "]+") do
    if (item .. "/"):sub(1, #start) ~= start then kept[#kept + 1] = item end
  end
  return table.concat(kept, separator)
end

local before = os.getenv("LOADEDMODULES") or ""
local function note()
  local now = os.getenv("LOADEDMODULES") or ""
  local file = now ~= before and io.open(folder .. "/modules", "r+")
  if not file then return end
  file:setvbuf("no")
  file:write("=" .. now .. "\n")
  file:close()
end
pcall(function() require("HookArray").register(function() pcall(note) end) end)

-- The site's code may find its files by this variable.
local theirs = without(os.getenv("LMOD_PACKAGE_PATH") or "", ":", folder .. "/")
pcall(function()
  require("posix").setenv("LMOD_PACKAGE_PATH", theirs ~= "" and theirs or nil, true)
  require("Cosmic"):singleton():assign("LMOD_PACKAGE_PATH", theirs)
end)
package.path = without(package.path, ";", folder .. "/")
package.loaded.SitePackage = nil
require("SitePackage")
)lua";

std::vector<std::string> names_in(std::string_view loaded) {
  const auto names = split(loaded, ':');
  return {names.begin(), names.end()};
}

}  // namespace

// Everybody opens the pipe for both reading and writing, which never waits and never sees an end.
Result<Fd> start_record(const host::RunFolder& folder, const Identity& owner) {
  const std::string path = folder.loaded_modules();
  Fd pipe{::mkfifo(path.c_str(), 0600) == 0 ? ::open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1};
  if (!pipe || ::fchmod(pipe.get(), 0600) != 0) return fail_errno(path);
  ALLOT_TRY(give_to(owner, pipe.get()));
  const Fd hook{::open(folder.lmod_hook().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444)};
  if (!hook || ::fchmod(hook.get(), 0444) != 0) return fail_errno(folder.lmod_hook());
  ALLOT_TRY(write_all(hook.get(), kHook));
  return pipe;
}

ModuleRecord::ModuleRecord(host::EventLoop& loop, Fd pipe)
    : pipe_(std::move(pipe)), watch_(loop, pipe_.get(), EPOLLIN, [this] { read_some(); }) {}

const std::string& ModuleRecord::text() {
  for (int read = 0; read < kLastReads && read_some();) ++read;
  return text_;
}

bool ModuleRecord::read_some() {
  std::array<char, 65536> chunk;
  const ssize_t count = ::read(pipe_.get(), chunk.data(), chunk.size());
  if (count <= 0) return false;
  unfinished_line_.append(chunk.data(), static_cast<std::size_t>(count));
  const std::size_t whole = unfinished_line_.rfind('\n') + 1;
  for (const std::string_view line : split(std::string_view{unfinished_line_}.substr(0, whole), '\n'))
    keep(line);
  unfinished_line_.erase(0, unfinished_line_.size() > kRecordBytes ? std::string::npos : whole);
  return true;
}

void ModuleRecord::keep(std::string_view line) {
  if (known_.size() == kRecordLines || text_.size() + line.size() >= kRecordBytes) return;
  if (known_.emplace(line).second) text_.append(line).append("\n");
}

void add_to_record(const host::RunFolder& folder, const std::string& loaded, Origin origin) {
  if (loaded.empty()) return;
  const std::string line = (origin == Origin::inherited ? kInherited : kChosen) + loaded + '\n';
  const Fd pipe{::open(folder.loaded_modules().c_str(), O_RDWR | O_CLOEXEC)};
  if (pipe) std::ignore = write_all(pipe.get(), line);
}

std::vector<std::string> modules_in(std::string_view record, const std::vector<std::string>& seen) {
  std::string_view inherited;
  std::vector<std::string_view> chosen;
  for (const std::string_view line : split(record.substr(0, record.rfind('\n') + 1), '\n')) {
    if (line.front() == kInherited) inherited = line.substr(1);
    if (line.front() == kChosen) chosen.push_back(line.substr(1));
  }
  for (const std::string& loaded : seen) {
    if (loaded != inherited) chosen.emplace_back(loaded);
  }
  if (chosen.empty()) chosen.push_back(inherited);
  std::vector<std::string> modules;
  for (const std::string_view loaded : chosen) record_modules(modules, names_in(loaded));
  return modules;
}

}  // namespace allot::supervisor
