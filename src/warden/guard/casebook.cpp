#include "warden/guard/casebook.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/codec.h"

namespace allot::warden::guard {
namespace {

constexpr std::size_t kMostUnheard = 256;
constexpr std::size_t kMostBytes = 64 << 20;

}  // namespace

void Casebook::queue(Offence report) {
  std::erase_if(unheard,
                [&](const Offence& old) { return old.user == report.user && old.time == report.time; });
  if (unheard.size() == kMostUnheard) unheard.erase(unheard.begin());
  // By the clock too, so that the serials still rise after the file has been removed.
  const Instant when = report.end.value_or(report.time);
  report.serial = serial = std::max(serial + 1, static_cast<std::uint64_t>(when.time_since_epoch().count()));
  unheard.push_back(std::move(report));
}

bool Casebook::acknowledge(std::uint64_t heard) {
  serial = std::max(serial, heard);
  return std::erase_if(unheard, [&](const Offence& report) { return report.serial <= heard; }) > 0;
}

Result<Casebook> Casebook::load(const std::string& path) {
  const auto bytes = read_file(path, kMostBytes);
  if (!bytes && bytes.error().system_code == ENOENT) return Casebook{};
  ALLOT_TRY(bytes);
  auto book = codec::decode<Casebook>(*bytes);
  return book ? std::move(book) : fail(path + " is damaged");
}

Result<> Casebook::save(const std::string& path) const {
  if (open.empty() && unheard.empty() && holds.list.empty() && unseen.empty())
    return ::unlink(path.c_str()) == 0 || errno == ENOENT ? Result<>{} : fail_errno(path);
  const std::string fresh = path + ".new";
  const Fd file{::open(fresh.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)};
  if (!file || !write_all(file.get(), codec::encode(*this)) || ::fsync(file.get()) != 0 ||
      ::rename(fresh.c_str(), path.c_str()) != 0)
    return fail_errno(path);
  return {};
}

}  // namespace allot::warden::guard
