// An MPI program for tests. Each rank prints "rank R of N sum S near K", where S is the sum of the squares of
// 1..N and K the number of ranks that share its node.
//
//   ranks [FATE RANK]   that rank first meets its fate, while the others wait for it
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void meet(const char* fate) {
  if (strcmp(fate, "signal") == 0) raise(SIGKILL);
  if (strcmp(fate, "fail") == 0) exit(3);
  if (strcmp(fate, "leave") == 0) exit(0);
  if (strcmp(fate, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 7);
  if (strcmp(fate, "hang") == 0) {
    puts("hanging");
    fflush(stdout);
    pause();
  }
}

int main(int argc, char** argv) {
  int rank, size, near, sum = 0;
  MPI_Comm node;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc == 3) {
    if (atoi(argv[2]) == rank) meet(argv[1]);
    pause();  // not in MPI, which may notice a lost peer by itself
  }
  const int mine = (rank + 1) * (rank + 1);
  MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &near);
  MPI_Comm_free(&node);
  printf("rank %d of %d sum %d near %d\n", rank, size, sum, near);
  return MPI_Finalize();
}
