// Makes libpmix use a socket of ours, and hear only this user.
//
// The tasks are told of the port before any server runs, so that a step without MPI pays for none; but
// libpmix cannot be given a socket. And it believes whatever a caller says its user is. So this program has a
// listen() and an accept() of its own, which the dynamic linker prefers to the C library's.
#pragma once

namespace allot::mpi_server {

// The next socket that this process listens on is replaced by `listener`, which listens on IPv4 loopback.
void lend_listener(int listener);
[[nodiscard]] bool listener_was_taken();

// Until this is called, accept() waits: the library would turn away a rank that it has yet to hear of.
void admit_callers();

}  // namespace allot::mpi_server
