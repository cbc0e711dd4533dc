#include "controller/directory.h"

#include <grp.h>
#include <pwd.h>

#include <algorithm>
#include <cerrno>

#include "base/os/group_ids.h"
#include "base/text/repeats.h"

namespace allot::controller {
namespace {

constexpr std::size_t kThreads = 4;
constexpr std::size_t kFirstBufferBytes = 4096;
constexpr std::size_t kLargestBufferBytes = 64 << 20;  // a group's entry lists all its members

constexpr gid_t kFirstOrdinaryGroup = 1000;
constexpr gid_t kNoGroup = 65534;

// One entry of the directory, with the text that it points into.
template <class Record>
struct Entry {
  Record record{};
  std::vector<char> text;
};

// `get` is getpwuid_r or one of its kin. It has no entry if it leaves the result null and reports no error,
// or one of those that its manual gives for "not found".
template <class Record, class Key>
Result<std::optional<Entry<Record>>> fetch(int (*get)(Key, Record*, char*, std::size_t, Record**), Key key) {
  Entry<Record> entry;
  Record* found = nullptr;
  int error = ERANGE;
  for (std::size_t bytes = kFirstBufferBytes; error == ERANGE && bytes <= kLargestBufferBytes; bytes *= 4) {
    entry.text.resize(bytes);
    error = get(key, &entry.record, entry.text.data(), bytes, &found);
  }
  if (found != nullptr) return std::optional{std::move(entry)};
  if (error == 0 || error == ENOENT || error == ESRCH) return std::nullopt;
  return fail("the directory does not answer");
}

std::vector<gid_t> groups_of(const passwd& user) { return group_ids_of(user.pw_name, user.pw_gid); }

std::vector<gid_t> groups_of(const Identity& caller) {
  std::vector<gid_t> groups{number(caller.group)};
  for (const GroupId each : caller.supplementary_groups) groups.push_back(number(each));
  return groups;
}

}  // namespace

std::optional<Person> look_up(const Identity& caller) {
  const auto user = fetch(::getpwuid_r, uid_t{number(caller.user)});
  if (!user) return std::nullopt;
  Person person{.user = caller.user,
                .name = *user ? (*user)->record.pw_name : std::to_string(number(caller.user))};
  for (const gid_t id : *user ? groups_of((*user)->record) : groups_of(caller)) {
    const auto group = fetch(::getgrgid_r, id);
    if (!group) return std::nullopt;
    person.groups.emplace_back(*group ? (*group)->record.gr_name : std::to_string(id));
  }
  drop_repeats(person.groups);
  return person;
}

Result<Identity> with_confirmed_groups(Identity caller) {
  const auto user = fetch(::getpwuid_r, uid_t{number(caller.user)});
  ALLOT_TRY(user);
  const auto given = *user ? groups_of((*user)->record) : std::vector<gid_t>{};
  const auto is_doubtful = [&](GroupId group) {
    return *user ? std::find(given.begin(), given.end(), number(group)) == given.end()
                 : number(group) < kFirstOrdinaryGroup;
  };
  if (is_doubtful(caller.group)) caller.group = GroupId{*user ? (*user)->record.pw_gid : kNoGroup};
  std::erase_if(caller.supplementary_groups, is_doubtful);
  return caller;
}

std::optional<UserId> user_named(const std::string& name) {
  const auto user = fetch(::getpwnam_r, name.c_str());
  return user && *user ? std::optional{UserId{(*user)->record.pw_uid}} : std::nullopt;
}

Directory::Directory() {
  while (threads_.size() < kThreads) {
    threads_.emplace_back([this] {
      while (const auto errands = errands_.take(1, std::nullopt)) errands->front()();
    });
  }
}

Directory::~Directory() {
  errands_.close();
  for (std::thread& thread : threads_) thread.join();
}

bool Directory::has_met(UserId user) {
  const std::lock_guard lock{mutex_};
  return met_.contains(user);
}

void Directory::meet(UserId user) {
  const std::lock_guard lock{mutex_};
  met_.insert(user);
}

}  // namespace allot::controller
