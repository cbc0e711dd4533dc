#include "base/os/starting.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace allot {

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Result<Fd> file_holding(std::string_view bytes) {
  Fd file{bytes.empty() ? ::open("/dev/null", O_RDONLY | O_CLOEXEC) : ::memfd_create("input", MFD_CLOEXEC)};
  if (!file || !write_all(file.get(), bytes) || ::lseek(file.get(), 0, SEEK_SET) < 0)
    return fail_errno("its input");
  return file;
}

void bind_to(const IndexSet& cpus, pid_t process) {
  if (cpus.empty()) return;
  std::vector<cpu_set_t> mask((cpus.back() / CPU_SETSIZE) + 1);
  const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
  for (const std::uint32_t cpu : cpus.values()) CPU_SET_S(cpu, bytes, mask.data());
  ::sched_setaffinity(process, bytes, mask.data());
}

void allow_many_descriptors() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace allot
