#include "mpi_server/pmix_setup.h"

#include <fmt/core.h>
#include <pmix.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text/strings.h"

namespace allot::mpi_server {
namespace {

Result<> checked(pmix_status_t status, std::string_view doing) {
  if (status == PMIX_SUCCESS || status == PMIX_OPERATION_SUCCEEDED) return {};
  return fail(fmt::format("libpmix could not {}: {}", doing, PMIx_Error_string(status)));
}

// A list of the library's attributes. Values are copied.
class Attributes {
 public:
  Attributes() = default;
  Attributes(const Attributes&) = delete;
  Attributes& operator=(const Attributes&) = delete;
  ~Attributes() {
    PMIx_Info_list_release(list_);
    if (array_.array != nullptr) PMIx_Data_array_destruct(&array_);
  }

  void add(const char* key, const void* value, pmix_data_type_t type) {
    PMIx_Info_list_add(list_, key, value, type);
  }
  void text(const char* key, const std::string& value) { add(key, value.c_str(), PMIX_STRING); }
  void flag(const char* key, bool value) { add(key, &value, PMIX_BOOL); }
  void number(const char* key, std::uint32_t value) { add(key, &value, PMIX_UINT32); }
  void small_number(const char* key, std::uint16_t value) { add(key, &value, PMIX_UINT16); }
  void rank(const char* key, pmix_rank_t value) { add(key, &value, PMIX_PROC_RANK); }

  // Nothing can be added after these.
  const pmix_data_array_t& array() {
    if (array_.array == nullptr) PMIx_Info_list_convert(list_, &array_);
    return array_;
  }
  pmix_info_t* data() { return static_cast<pmix_info_t*>(array().array); }
  std::size_t size() { return array().size; }

 private:
  void* list_ = PMIx_Info_list_start();
  pmix_data_array_t array_{};
};

std::string comma_list(const IndexSet& ranks) {
  std::vector<std::string> words;
  for (const std::uint32_t rank : ranks.values()) words.push_back(std::to_string(rank));
  return join(words, ",");
}

Result<> add_map(Attributes& job, const char* key, decltype(PMIx_generate_regex)& compress,
                 const std::string& list) {
  char* map = nullptr;
  ALLOT_TRY(checked(compress(list.c_str(), &map), "describe the step's nodes"));
  job.add(key, map, PMIX_REGEX);
  std::free(map);
  return {};
}

Result<> add_maps(Attributes& job, const mpi::World& world) {
  std::vector<std::string> names;
  std::vector<std::string> ranks;
  for (const mpi::NodeRanks& node : world.nodes) {
    names.push_back(node.name);
    ranks.push_back(comma_list(node.ranks));
  }
  ALLOT_TRY(add_map(job, PMIX_NODE_MAP, PMIx_generate_regex, join(names, ",")));
  return add_map(job, PMIX_PROC_MAP, PMIx_generate_ppn, join(ranks, ";"));
}

void add_ranks(Attributes& job, const mpi::NodeRanks& node, std::uint32_t node_index) {
  std::uint16_t on_node = 0;
  for (const std::uint32_t rank : node.ranks.values()) {
    Attributes process;
    for (const char* key : {PMIX_RANK, PMIX_GLOBAL_RANK, PMIX_APP_RANK}) process.rank(key, rank);
    for (const char* key : {PMIX_LOCAL_RANK, PMIX_NODE_RANK}) process.small_number(key, on_node);
    process.number(PMIX_APPNUM, 0);
    process.number(PMIX_NODEID, node_index);
    process.text(PMIX_HOSTNAME, node.name);
    job.add(PMIX_PROC_DATA, &process.array(), PMIX_DATA_ARRAY);
    ++on_node;
  }
}

}  // namespace

Result<> start_library(pmix_server_module_t& callbacks, const std::string& node, const std::string& folder) {
  // The tasks have been told of these: see supervisor/helpers/mpi_offer.cpp.
  ::setenv("PMIX_MCA_gds", "hash", 1);
  ::setenv("PMIX_MCA_psec", "native", 1);
  // hwloc's plug-ins are slow to load, and some of them call on X servers.
  ::setenv("HWLOC_PLUGINS_PATH", "", 1);
  // The library looks there for settings, and crashes for a user who has no home.
  ::setenv("HOME", folder.c_str(), 1);
  Attributes settings;
  settings.text(PMIX_SERVER_TMPDIR, folder);
  settings.text(PMIX_SYSTEM_TMPDIR, folder);
  settings.text(PMIX_HOSTNAME, node);
  settings.flag(PMIX_HOSTNAME_KEEP_FQDN, true);
  return checked(PMIx_server_init(&callbacks, settings.data(), settings.size()), "start");
}

Result<> register_world(const mpi::World& world, std::size_t node, const std::string& folder) {
  const IndexSet& here = world.nodes[node].ranks;
  const auto count_here = static_cast<std::uint32_t>(here.size());
  Attributes job;
  job.text(PMIX_JOBID, world.name);
  for (const char* key : {PMIX_UNIV_SIZE, PMIX_JOB_SIZE, PMIX_MAX_PROCS, PMIX_APP_SIZE})
    job.number(key, world.size());
  job.number(PMIX_JOB_NUM_APPS, 1);
  job.number(PMIX_NUM_NODES, static_cast<std::uint32_t>(world.nodes.size()));
  for (const char* key : {PMIX_LOCAL_SIZE, PMIX_NODE_SIZE}) job.number(key, count_here);
  job.text(PMIX_LOCAL_PEERS, comma_list(here));
  job.rank(PMIX_LOCALLDR, here.front());
  for (const char* key : {PMIX_TMPDIR, PMIX_NSDIR}) job.text(key, folder);
  job.flag(PMIX_TDIR_RMCLEAN, true);
  ALLOT_TRY(add_maps(job, world));
  for (std::uint32_t index = 0; index < world.nodes.size(); ++index)
    add_ranks(job, world.nodes[index], index);

  // With no callback, these calls wait.
  ALLOT_TRY(
      checked(PMIx_server_register_nspace(process_named(world.name, 0).nspace, static_cast<int>(count_here),
                                          job.data(), job.size(), nullptr, nullptr),
              "take on the step"));
  for (const std::uint32_t rank : here.values()) {
    const pmix_proc_t process = process_named(world.name, rank);
    ALLOT_TRY(
        checked(PMIx_server_register_client(&process, ::geteuid(), ::getegid(), nullptr, nullptr, nullptr),
                "take on a rank"));
  }
  return {};
}

pmix_proc_t process_named(const std::string& space, std::uint32_t rank) {
  pmix_proc_t process{.rank = rank};
  space.copy(process.nspace, PMIX_MAX_NSLEN);
  return process;
}

}  // namespace allot::mpi_server
