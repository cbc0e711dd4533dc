// allotd: a cluster of one machine.
#include "daemon/daemon.h"
#include "daemon/program.h"

int main(int argc, char** argv) {
  return allot::daemon::run_program(argc, argv, {.run = allot::daemon::run});
}
