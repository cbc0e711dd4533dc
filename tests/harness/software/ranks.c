// An MPI program for tests. Each rank prints "rank R of N sum S near K", where S is the sum of the squares of
// 1..N and K the number of ranks that share its node.
//
//   ranks [FATE RANK]   that rank first meets its fate, while the others wait for it
//   ranks FILE          the ranks meet in this new file before they finalize
#include <fcntl.h>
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

// Over TCP, MPICH 4.0 can hang in MPI_Finalize under any launcher: one rank stops serving its sockets while
// another still awaits its answer (pmodels/mpich pull request 6596). It cannot if each rank awaits all the
// others, and none is still in an earlier call. So they all talk, and then meet in a file.
static void prepare_to_finalize(const char* path, int size) {
  int rank;
  char byte = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 1; step < size; ++step) {
    MPI_Sendrecv_replace(&byte, 1, MPI_CHAR, (rank + step) % size, 0, (rank + size - step) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  const int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
  if (write(file, ".", 1) != 1) abort();
  while (lseek(file, 0, SEEK_END) < size) usleep(1000);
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
  if (argc == 2) prepare_to_finalize(argv[1], size);
  return MPI_Finalize();
}
