#include "base/check.h"

#include <cstdio>
#include <cstdlib>

namespace allot {

void check_failed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "allot: internal error at %s:%d: %s is false. Please report this.\n", file, line,
               condition);
  std::abort();
}

}  // namespace allot
