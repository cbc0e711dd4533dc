// What srun, salloc, sstat and sbcast say to a run's supervisor, on a connection from call::Attach.
//
// The supervisor speaks first, with Attached; or the agent does, with Failed. The connection then serves
// one of four purposes:
//
//   hold    Hold  ...  Finish, and the supervisor closes once the run has ended here.
//           It sends Revoked if the run is stopped. Closing without Finish stops the run.
//   step    StartTasks  ...  Input, CloseInput, SignalTasks, Resize, StopTasks  ...
//           It sends Output, InputTaken, TaskExited and Notice, and lastly StepFinished, after all output.
//           Closing early kills the step.
//           With StartTasks::mpi it first sends MpiOffered. Then there are also PauseOutput, and the stream
//           between srun and the node's MPI server: ToHelper, HelperTook and FromHelper.
//   file    ReceiveFile, answered by FileOpened. Then ToHelper and HelperTook, for the file's bytes and one
//           more, which puts it in place. Lastly FileWritten. Closing early leaves no file.
//   usage   QueryUsage, answered by UsageReport.
//
// Nothing is dropped for a slow reader: the supervisor stops reading the tasks' pipes, and they block.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/orders.h"
#include "model/site/site.h"

namespace allot::wire::session {

// srun keeps no more than this much Input unacknowledged, so that a signal never waits behind it.
inline constexpr std::size_t kInputWindowBytes = 256 << 10;
// The same for ToHelper.
inline constexpr std::size_t kHelperWindowBytes = 1 << 20;

struct Hold {};

struct Finish {
  ExitStatus exit;

  static void fields(auto& s, auto& f) { f(1, s.exit); }
};

// Where one of a task's three streams goes.
struct Route {
  enum class Kind : std::uint8_t { null_device, relay, file };
  Kind kind = Kind::null_device;
  // For `file`: opened on the node with the user's rights, relative to work_dir. Tasks and streams with the
  // same path share one open file. Missing folders of an output are created.
  std::string path;

  static void fields(auto& s, auto& f) { f(1, s.kind)(2, s.path); }
};

struct Task {
  std::uint32_t rank = 0;
  std::vector<std::string> command;      // empty for the step's; looked up on the task's own PATH
  std::vector<std::string> environment;  // laid over the step's
  Route input;
  Route output;
  Route error;
  IndexSet cpus;  // numbered as in a Share; empty for all of the step's

  static void fields(auto& s, auto& f) {
    f(1, s.rank)(2, s.command)(3, s.environment)(4, s.input)(5, s.output)(6, s.error)(7, s.cpus);
  }
};

struct Resize {
  std::uint16_t rows = 0;
  std::uint16_t columns = 0;

  static void fields(auto& s, auto& f) { f(1, s.rows)(2, s.columns); }
};

// The supervisor adds SLURM_TASK_PID and the way to the MPI server to each task's environment; srun provides
// the rest.
struct StartTasks {
  StepId step{};
  std::vector<std::string> command;
  std::vector<Task> tasks;  // those of this node
  ProcessContext context;
  std::string work_dir;
  bool append = false;
  bool unbuffered = false;  // each relayed stdout is a raw pseudo-terminal, so stdio does not hold it back
  std::optional<Resize> terminal;  // --pty: rank 0 runs on a terminal of this size, relayed as its stdout
  MpiSupport mpi = MpiSupport::none;

  static void fields(auto& s, auto& f) {
    f(1, s.step)(2, s.command)(3, s.tasks)(4, s.context)(5, s.work_dir)(6, s.append)(7, s.unbuffered);
    f(8, s.terminal)(9, s.mpi);
  }
};

// For every task here whose input is relayed.
struct Input {
  std::string bytes;

  static void fields(auto& s, auto& f) { f(1, s.bytes); }
};

struct CloseInput {};

struct SignalTasks {
  int signal = 0;

  static void fields(auto& s, auto& f) { f(1, s.signal); }
};

// Kills the step's processes, and the step ends as cancelled. If the whole run is being stopped they keep
// their time to finish: an srun in a batch script gets the job's SIGTERM too, and answers it with this.
struct StopTasks {
  bool gently = false;  // SIGTERM first, as when a job is cancelled

  static void fields(auto& s, auto& f) { f(1, s.gently); }
};

struct QueryUsage {};

// Stops the tasks' output, or lets it go on. So srun can hear of other things while its own reader is slow.
struct PauseOutput {
  bool paused = false;

  static void fields(auto& s, auto& f) { f(1, s.paused); }
};

// A piece of the stream to a helper: a process with the user's rights, which serves MPI or writes a file.
struct ToHelper {
  std::string bytes;

  static void fields(auto& s, auto& f) { f(1, s.bytes); }
};

struct FileTimes {
  std::chrono::nanoseconds accessed{0};  // since 1970
  std::chrono::nanoseconds modified{0};

  static void fields(auto& s, auto& f) { f(1, s.accessed)(2, s.modified); }
};

struct ReceiveFile {
  std::string path;  // absolute
  std::uint64_t size_bytes = 0;
  std::uint32_t mode = 0;
  bool replace = false;  // whether the path may exist when this arrives
  std::optional<FileTimes> times;

  static void fields(auto& s, auto& f) { f(1, s.path)(2, s.size_bytes)(3, s.mode)(4, s.replace)(5, s.times); }
};

using ToSupervisor = std::variant<Hold, Finish, StartTasks, Input, CloseInput, SignalTasks, Resize, StopTasks,
                                  QueryUsage, PauseOutput, ToHelper, ReceiveFile>;

struct Attached {};

// The last message on a connection that cannot do what was asked.
struct Failed {
  std::string message;

  static void fields(auto& s, auto& f) { f(1, s.message); }
};

struct Revoked {
  StopReason reason = StopReason::cancelled;

  static void fields(auto& s, auto& f) { f(1, s.reason); }
};

enum class Stream : std::uint8_t { output, error };

// As the task wrote it: not split into lines.
struct Output {
  std::uint32_t rank = 0;
  Stream stream = Stream::output;
  std::string bytes;

  static void fields(auto& s, auto& f) { f(1, s.rank)(2, s.stream)(3, s.bytes); }
};

struct InputTaken {
  std::uint64_t bytes = 0;

  static void fields(auto& s, auto& f) { f(1, s.bytes); }
};

struct TaskExited {
  std::uint32_t rank = 0;
  ExitStatus exit;
  bool core_dumped = false;
  bool out_of_memory = false;
  bool told_to_end = false;  // the step was being stopped, or had notice of a preemption

  static void fields(auto& s, auto& f) {
    f(1, s.rank)(2, s.exit)(3, s.core_dumped)(4, s.out_of_memory)(5, s.told_to_end);
  }
};

// A whole line of the supervisor's own for the step's stderr, such as "slurmstepd-n1: error: *** STEP ...".
struct Notice {
  std::string line;

  static void fields(auto& s, auto& f) { f(1, s.line); }
};

struct StepFinished {
  Ending ending = Ending::exited;

  static void fields(auto& s, auto& f) { f(1, s.ending); }
};

struct StepUsage {
  StepId step{};
  std::uint32_t tasks = 0;
  Usage usage;
  std::uint64_t memory_bytes = 0;  // now, without file cache
  std::vector<std::uint32_t> pids;

  static void fields(auto& s, auto& f) { f(1, s.step)(2, s.tasks)(3, s.usage)(4, s.memory_bytes)(5, s.pids); }
};

struct UsageReport {
  std::vector<StepUsage> steps;  // those that are running here
  std::vector<Sample> samples;   // of the run here, so far

  static void fields(auto& s, auto& f) { f(1, s.steps)(2, s.samples); }
};

// From the agent, in place of Attached: see call::Attach.
struct Elsewhere {};

// A supervisor of an earlier release starts the tasks without saying this.
struct MpiOffered {};

// What the MPI server wrote before a task exited comes before that task's TaskExited.
struct FromHelper {
  std::string bytes;

  static void fields(auto& s, auto& f) { f(1, s.bytes); }
};

struct HelperTook {
  std::uint64_t bytes = 0;

  static void fields(auto& s, auto& f) { f(1, s.bytes); }
};

struct FileOpened {};

struct FileWritten {};

using FromSupervisor =
    std::variant<Attached, Failed, Revoked, Output, InputTaken, TaskExited, Notice, StepFinished, UsageReport,
                 Elsewhere, MpiOffered, FromHelper, HelperTook, FileOpened, FileWritten>;

}  // namespace allot::wire::session
