#include "host/spool.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "base/text/strings.h"
#include "host/files.h"
#include "model/hosts/rules.h"
#include "wire/instantiate.h"

ALLOT_WIRE_MESSAGE(allot::host::Assignment);
ALLOT_WIRE_MESSAGE(allot::host::Instruction);
ALLOT_WIRE_MESSAGE(allot::host::Record);
ALLOT_WIRE_MESSAGE(allot::NodeRules);

namespace allot::host {
namespace {

constexpr std::string_view kFormat = "1";
constexpr mode_t kPassable = 0711;

std::optional<RunKey> key_of(std::string_view name) {
  const auto parts = split(name, '.');
  if (parts.size() < 3) return std::nullopt;
  const auto job = parse_u32(parts[0]);
  const auto attempt = parse_u32(parts[1]);
  if (!job || !attempt) return std::nullopt;
  return RunKey{std::string(name.substr(parts[2].data() - name.data())), {JobId{*job}, *attempt}};
}

Result<> append_to(const std::string& path, std::string_view bytes) {
  const Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)};
  if (!file) return fail_errno(path);
  const off_t size = ::lseek(file.get(), 0, SEEK_END);
  const auto written = write_all(file.get(), bytes);
  if (written) return {};
  // Half a record would hide all that come after it.
  if (::ftruncate(file.get(), size) == 0) errno = written.error().system_code;
  return fail_errno(path);
}

bool is_one_record(std::string_view bytes) {
  wire::FrameReader reader{wire::kMaxRequestBytes};
  reader.feed(bytes);
  return reader.next<Record>().value_or(std::nullopt) && reader.buffered_bytes() == 0;
}

}  // namespace

Result<> RunFolder::create(const Launched& launched) const {
  if (::mkdir(path_.c_str(), kPassable) != 0 || ::chmod(path_.c_str(), kPassable) != 0)
    return fail_errno(path_);
  return append(launched);
}

Result<> RunFolder::append(const Record& record) const {
  return append_to(journal(), wire::to_frame(record));
}

void RunFolder::sync() const {
  for (const std::string& path : {journal(), path_, path_ + "/.."}) {
    if (const Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)}) ::fsync(file.get());
  }
}

Result<std::vector<Record>> RunFolder::records() const {
  const auto bytes = read_file(journal(), wire::kMaxReplyBytes);
  std::vector<Record> records;
  if (!bytes && bytes.error().system_code == ENOENT) return records;
  ALLOT_TRY(bytes);
  wire::FrameReader reader{wire::kMaxRequestBytes};
  reader.feed(*bytes);
  while (auto record = reader.next_known<Record>().value_or(std::nullopt))
    records.push_back(std::move(*record));
  // What cannot be read may have said that the run began, and then it must not be launched again.
  if (records.size() <= 1 && !bytes->empty() && !is_one_record(*bytes)) records.emplace_back(Started{});
  return records;
}

void RunFolder::remove() const {
  for (const std::string& file :
       {script(), lmod_hook(), loaded_modules(), socket(), login_socket(), journal()})
    ::unlink(file.c_str());
  ::rmdir(path_.c_str());
}

std::string folder_name(const RunKey& key) {
  return fmt::format("{}.{}.{}", number(key.run.job), key.run.attempt, key.node);
}

const Launched* unfinished_launch(const std::vector<Record>& journal) {
  if (journal.empty() || std::holds_alternative<report::RunEnded>(journal.back())) return nullptr;
  return std::get_if<Launched>(&journal.front());
}

Result<Spool> Spool::open(const std::string& path) {
  if (::mkdir(path.c_str(), kPassable) != 0 && errno != EEXIST) return fail_errno(path);
  std::string real(PATH_MAX, '\0');
  if (::chmod(path.c_str(), kPassable) != 0 || ::realpath(path.c_str(), real.data()) == nullptr) {
    return fail_errno(path);
  }
  real.resize(real.find('\0'));

  const std::string version_file = real + "/version";
  const std::string version{trim(read_small(version_file))};
  if (version.empty()) {
    ALLOT_TRY(append_to(version_file, fmt::format("{}\n", kFormat)));
  } else if (version != kFormat) {
    return fail(fmt::format(
        "the spool {} has format {}, and this allot reads format {}; start the allot that made it", real,
        printable(version), kFormat));
  }
  return Spool{std::move(real)};
}

Result<std::vector<RunKey>> Spool::runs() const {
  const auto entries = subfolders(path_);
  ALLOT_TRY(entries);
  std::vector<RunKey> keys;
  for (const Subfolder& entry : *entries) {
    if (auto key = key_of(entry.name)) keys.push_back(std::move(*key));
  }
  return keys;
}

Result<std::shared_ptr<const NodeRules>> Spool::rules() const {
  const auto bytes = read_file(rules_file(), wire::kMaxReplyBytes);
  if (!bytes && bytes.error().system_code == ENOENT) return nullptr;
  ALLOT_TRY(bytes);
  wire::FrameReader reader{wire::kMaxReplyBytes};
  reader.feed(*bytes);
  auto rules = reader.next<NodeRules>().value_or(std::nullopt);
  if (!rules) return fail(rules_file() + " is damaged");
  return std::make_shared<const NodeRules>(std::move(*rules));
}

Result<> Spool::keep_rules(const NodeRules* rules) const {
  const std::string path = rules_file();
  if (rules == nullptr) return ::unlink(path.c_str()) == 0 || errno == ENOENT ? Result<>{} : fail_errno(path);
  const std::string frame = wire::to_frame(*rules);
  if (read_file(path, frame.size()).value_or("") == frame) return {};
  const std::string fresh = path + ".new";
  const Fd file{::open(fresh.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)};
  if (!file || !write_all(file.get(), frame) || ::fsync(file.get()) != 0 ||
      ::rename(fresh.c_str(), path.c_str()) != 0)
    return fail_errno(path);
  if (const Fd folder{::open(path_.c_str(), O_RDONLY | O_CLOEXEC)}) ::fsync(folder.get());
  return {};
}

}  // namespace allot::host
