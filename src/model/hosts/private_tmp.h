// [private_tmp]: each job has a /tmp and a /dev/shm of its own on each of its nodes.
#pragma once

#include <string>

namespace allot {

struct PrivateTmp {
  std::string folder;  // absolute; the jobs' folders are made in it

  static void fields(auto& s, auto& f) { f(1, s.folder); }
};

}  // namespace allot
