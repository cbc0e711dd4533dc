// The throttles that are in force, with all that a later agent needs in order to undo them.
#pragma once

#include <variant>

#include "base/result.h"
#include "warden/guard/watch/survey.h"

namespace allot::warden::guard {

// A property of a slice that has been lowered. 0 stands for no limit.
struct Lowered {
  std::uint64_t from = 0;
  std::uint64_t to = 0;
  bool had_drop_in = false;  // somebody else had set it at run time

  static void fields(auto& s, auto& f) { f(1, s.from)(2, s.to)(3, s.had_drop_in); }
};

// Through systemd, on user-UID.slice.
struct SliceHold {
  std::optional<Lowered> cpu;     // in hundredths of a percent
  std::optional<Lowered> memory;  // in bytes
  std::uint32_t tries = 0;        // in a row that have had no effect; not stored

  static void fields(auto& s, auto& f) { f(1, s.cpu)(2, s.memory); }
};

struct Origin {
  pid_t pid = 0;
  std::string folder;

  static void fields(auto& s, auto& f) { f(1, s.pid)(2, s.folder); }
};

// In a cgroup beneath the agent's own.
struct CgroupHold {
  std::string folder;
  bool is_v2 = false;
  std::vector<Origin> origins;  // of the processes that were moved there

  static void fields(auto& s, auto& f) { f(1, s.folder)(2, s.is_v2)(3, s.origins); }
};

using Means = std::variant<SliceHold, CgroupHold>;

struct Hold {
  UserId user{};
  std::uint32_t cpu_percent = 0;  // these two are the rule's
  std::uint64_t memory_mib = 0;
  Means means;

  static void fields(auto& s, auto& f) { f(1, s.user)(2, s.cpu_percent)(3, s.memory_mib)(4, s.means); }
};

struct Holds {
  std::vector<Hold> list;
  std::string cpu_enabled_in;  // the v2 cgroup whose children have the cpu controller only for their sake

  static void fields(auto& s, auto& f) { f(1, s.list)(2, s.cpu_enabled_in); }
};

// Stores the holds. It is called before each change to the host that would have to be undone.
using Save = std::function<Result<>()>;

}  // namespace allot::warden::guard
