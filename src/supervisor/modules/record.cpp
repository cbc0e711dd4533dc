#include "supervisor/modules/record.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text/strings.h"
#include "model/hosts/modules.h"
#include "supervisor/launch/user.h"

namespace allot::supervisor {
namespace {

constexpr std::size_t kRecordBytes = 1 << 20;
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
  local file = now ~= before and io.open(folder .. "/modules", "a+")
  if not file then return end
  local known = file:read(2 ^ 20) or ""
  if #known < 2 ^ 20 and not known:find("=" .. now .. "\n", 1, true) then
    file:seek("end")
    file:setvbuf("no")
    file:write("=" .. now .. "\n")
  end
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

Result<Fd> make_file(const std::string& path, mode_t mode) {
  Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)};
  if (!file || ::fchmod(file.get(), mode) != 0) return fail_errno(path);
  return file;
}

std::vector<std::string> names_in(std::string_view loaded) {
  const auto names = split(loaded, ':');
  return {names.begin(), names.end()};
}

}  // namespace

Result<> start_record(const host::RunFolder& folder, const Identity& owner) {
  const auto record = make_file(folder.loaded_modules(), 0600);
  ALLOT_TRY(record);
  ALLOT_TRY(give_to(owner, record->get()));
  const auto hook = make_file(folder.lmod_hook(), 0444);
  ALLOT_TRY(hook);
  return write_all(hook->get(), kHook);
}

void add_to_record(const host::RunFolder& folder, const std::string& loaded, Origin origin) {
  if (loaded.empty()) return;
  const std::string line = (origin == Origin::inherited ? kInherited : kChosen) + loaded + '\n';
  const std::string known = read_record(folder);
  if (known.size() >= kRecordBytes || known.find(line) != std::string::npos) return;
  const Fd file{::open(folder.loaded_modules().c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)};
  if (file) std::ignore = write_all(file.get(), line);
}

// The folder is not the user's, so this is still the regular file that we made.
std::string read_record(const host::RunFolder& folder) {
  const Fd file{::open(folder.loaded_modules().c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) return "";
  std::string text(std::min(static_cast<std::size_t>(status.st_size), kRecordBytes), '\0');
  text.resize(std::max<ssize_t>(::read(file.get(), text.data(), text.size()), 0));
  return text;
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
