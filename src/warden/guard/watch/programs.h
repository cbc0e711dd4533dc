// The programs that the guard leaves alone. It goes by the file that the kernel runs for a process, and never
// by what the process calls itself.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/ids.h"

namespace allot::warden::guard {

class Programs {
 public:
  // Those of OpenSSH are always among them. Links are followed now, for a name in the system's own folders.
  explicit Programs(const std::vector<std::string>& listed = {});

  // A path covers that file and all beneath it. A name covers a file that no watched user can have made.
  [[nodiscard]] bool covers(pid_t pid, const std::function<bool(UserId)>& is_watched) const;

 private:
  void add_path(const std::string& path);
  [[nodiscard]] bool has_path(std::string_view path) const;

  std::set<std::string, std::less<>> names_;
  std::set<std::string, std::less<>> paths_;
};

}  // namespace allot::warden::guard
