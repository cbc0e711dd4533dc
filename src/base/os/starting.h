// What a process prepares for itself, or for a program that it starts.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/index_set.h"
#include "base/os/fd.h"

namespace allot {

// As exec takes them, with a null at the end. They last as long as `texts` stays unchanged.
[[nodiscard]] std::vector<char*> pointers_to(const std::vector<std::string>& texts);

// A program's input. It is a file and not a pipe, so that a program which never reads it blocks nobody.
[[nodiscard]] Result<Fd> file_holding(std::string_view bytes);

// By the kernel's numbers. Does nothing for an empty set. Process 0 is the caller.
void bind_to(const IndexSet& cpus, pid_t process = 0);

// Raises this process's limit as far as it goes. An agent holds a socket for each run, a supervisor up to
// three pipes for each task, and srun a connection to each node.
void allow_many_descriptors();

}  // namespace allot
