#include "mpi_server/pmix_service.h"

#include <sys/stat.h>

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <thread>

#include "mpi_server/listener.h"
#include "mpi_server/pmix_setup.h"

namespace allot::mpi_server::pmix {
namespace {

// A question of the library's that waits for the hub.
struct Question {
  pmix_modex_cbfunc_t callback = nullptr;
  void* context = nullptr;

  // The library reads the data later, on its own thread.
  void answer(pmix_status_t status, std::string data) const {
    auto* kept = new std::string(std::move(data));
    const auto release = [](void* bytes) { delete static_cast<std::string*>(bytes); };
    callback(status, kept->empty() ? nullptr : kept->data(), kept->size(), context, release, kept);
  }
};

struct State {
  Settings settings;
  std::mutex mutex;                                    // for the rest
  std::map<std::string, std::deque<Question>> fences;  // by their ranks
  std::map<std::uint64_t, Question> fetches;
  std::uint64_t last_fetch = 0;
  bool stopped = false;
};

State* state = nullptr;  // never freed: the library's threads may outlive all else

void tell_hub(const mpi::ToHub& message) { state->settings.uplink.send(message); }

bool is_ours(const pmix_proc_t& process) { return state->settings.world.name == process.nspace; }

std::optional<IndexSet> ranks_of(std::span<const pmix_proc_t> processes) {
  const std::uint32_t size = state->settings.world.size();
  std::vector<std::uint32_t> ranks;
  bool all = false;
  for (const pmix_proc_t& process : processes) {
    all = all || process.rank == PMIX_RANK_WILDCARD;
    if (!is_ours(process) || (!all && process.rank >= size)) return std::nullopt;
    ranks.push_back(process.rank);
  }
  return all || ranks.empty() ? IndexSet::range(0, size - 1) : IndexSet::of(std::move(ranks));
}

pmix_status_t on_connected(const pmix_proc_t* process, void* /*object*/, pmix_op_cbfunc_t /*done*/,
                           void* /*context*/) {
  tell_hub(mpi::Joined{process->rank});
  return PMIX_OPERATION_SUCCEEDED;
}

pmix_status_t on_finalized(const pmix_proc_t* process, void* /*object*/, pmix_op_cbfunc_t /*done*/,
                           void* /*context*/) {
  tell_hub(mpi::Left{process->rank});
  return PMIX_OPERATION_SUCCEEDED;
}

// Whichever ranks it names, the whole step ends.
pmix_status_t on_abort(const pmix_proc_t* process, void* /*object*/, int code, const char* /*message*/,
                       pmix_proc_t* /*targets*/, std::size_t /*count*/, pmix_op_cbfunc_t done,
                       void* context) {
  tell_hub(mpi::Aborted{process->rank, code});
  std::thread{[done, context] {
    std::this_thread::sleep_for(mpi::abort_delay(state->settings.world));
    const std::lock_guard lock{state->mutex};
    if (!state->stopped) done(PMIX_SUCCESS, context);
  }}.detach();
  return PMIX_SUCCESS;
}

pmix_status_t on_fence(const pmix_proc_t* processes, std::size_t count, const pmix_info_t* /*directives*/,
                       std::size_t /*directive_count*/, char* data, std::size_t size,
                       pmix_modex_cbfunc_t done, void* context) {
  auto ranks = ranks_of({processes, count});
  if (!ranks) return PMIX_ERR_BAD_PARAM;
  {
    const std::lock_guard lock{state->mutex};
    state->fences[ranks->to_string()].push_back({done, context});
  }
  tell_hub(mpi::Fence{mpi::Service::pmix, std::move(*ranks), {data, data + size}});
  return PMIX_SUCCESS;
}

pmix_status_t on_direct_modex(const pmix_proc_t* process, const pmix_info_t* /*directives*/,
                              std::size_t /*count*/, pmix_modex_cbfunc_t done, void* context) {
  if (!is_ours(*process) || process->rank >= state->settings.world.size()) return PMIX_ERR_NOT_FOUND;
  std::unique_lock lock{state->mutex};
  const std::uint64_t id = ++state->last_fetch;
  state->fetches[id] = {done, context};
  lock.unlock();
  tell_hub(mpi::Fetch{id, process->rank});
  return PMIX_SUCCESS;
}

// Only a server that has this callback takes the names of files to remove, which the library sees to itself.
pmix_status_t on_job_control(const pmix_proc_t* /*asker*/, const pmix_proc_t* /*targets*/,
                             std::size_t /*count*/, const pmix_info_t* /*directives*/,
                             std::size_t /*directive_count*/, pmix_info_cbfunc_t /*done*/,
                             void* /*context*/) {
  return PMIX_ERR_NOT_SUPPORTED;
}

void on_own_data(pmix_status_t status, char* data, std::size_t size, void* context) {
  const std::unique_ptr<mpi::Fetched> answer{static_cast<mpi::Fetched*>(context)};
  if (status == PMIX_SUCCESS) answer->data.emplace(data, data + size);
  tell_hub(std::move(*answer));
}

Result<> make_folder(const std::string& folder) {
  const std::string parent = folder.substr(0, folder.rfind('/'));
  ::mkdir(parent.c_str(), 0700);
  if (::mkdir(folder.c_str(), 0700) == 0) return {};
  return fail(fail_errno("cannot make a folder for PMIx in " + parent).value().message +
              "; set SLURM_PMIX_TMPDIR to another");
}

}  // namespace

Result<> start(const Settings& settings) {
  static pmix_server_module_t callbacks{.client_connected = on_connected,
                                        .client_finalized = on_finalized,
                                        .abort = on_abort,
                                        .fence_nb = on_fence,
                                        .direct_modex = on_direct_modex,
                                        .job_control = on_job_control};
  state = new State{settings};
  ALLOT_TRY(make_folder(settings.folder));
  lend_listener(settings.listener);
  ALLOT_TRY(start_library(callbacks, settings.world.nodes[settings.node].name, settings.folder));
  if (!listener_was_taken()) return fail("this build of libpmix does not listen in a way that allot knows");
  ALLOT_TRY(register_world(settings.world, settings.node, settings.folder));
  admit_callers();
  return {};
}

void fence_done(mpi::Fence fence) {
  std::unique_lock lock{state->mutex};
  const auto waiting = state->fences.find(fence.ranks.to_string());
  if (waiting == state->fences.end()) return;
  const Question question = waiting->second.front();
  waiting->second.pop_front();
  if (waiting->second.empty()) state->fences.erase(waiting);
  lock.unlock();
  question.answer(PMIX_SUCCESS, std::move(fence.data));
}

void fetch(const mpi::Fetch& fetch) {
  const pmix_proc_t process = process_named(state->settings.world.name, fetch.rank);
  auto* answer = new mpi::Fetched{fetch.id};
  const pmix_status_t status = PMIx_server_dmodex_request(&process, on_own_data, answer);
  if (status != PMIX_SUCCESS) on_own_data(status, nullptr, 0, answer);
}

void fetched(mpi::Fetched fetched) {
  std::unique_lock lock{state->mutex};
  const auto waiting = state->fetches.extract(fetched.id);
  lock.unlock();
  if (!waiting) return;
  const pmix_status_t status = fetched.data ? PMIX_SUCCESS : PMIX_ERR_NOT_FOUND;
  waiting.mapped().answer(status, std::move(fetched.data).value_or(""));
}

void stop() {
  std::unique_lock lock{state->mutex};
  state->stopped = true;
  lock.unlock();
  PMIx_server_finalize();
}

}  // namespace allot::mpi_server::pmix
