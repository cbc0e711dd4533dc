#include "base/os/exhaustion.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <system_error>

namespace allot {
namespace {

std::string_view program_name;
std::terminate_handler earlier_handler = nullptr;

const char* lack_behind(const std::error_code& code) {
  if (code == std::errc::resource_unavailable_try_again)
    return "cannot start a thread: too many processes, or too little memory; see `ulimit -u` and `ulimit -v`";
  if (code == std::errc::too_many_files_open) return "Too many open files; raise `ulimit -n`";
  if (code == std::errc::too_many_files_open_in_system) return "Too many open files in system";
  return nullptr;
}

// Null if something else has gone wrong.
const char* lack_behind(const std::exception_ptr& failure) {
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const std::bad_alloc&) {
    return "out of memory; see `ulimit -v` and `ulimit -d`";
  } catch (const std::system_error& error) {
    return lack_behind(error.code());
  } catch (...) {
    return nullptr;
  }
  return nullptr;
}

[[noreturn]] void end_process() {
  if (const char* lack = lack_behind(std::current_exception())) {
    std::fprintf(stderr, "%.*s: error: %s\n", static_cast<int>(program_name.size()), program_name.data(),
                 lack);
    std::_Exit(EXIT_FAILURE);
  }
  earlier_handler();
  std::abort();
}

}  // namespace

void explain_exhaustion(std::string_view program) {
  program_name = program;
  if (earlier_handler == nullptr) earlier_handler = std::set_terminate(end_process);
}

void throw_errno() { throw std::system_error{errno, std::generic_category()}; }

}  // namespace allot
