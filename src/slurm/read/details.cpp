// The parts of one job's request that only `scontrol show job` has.
#include <fmt/core.h>

#include "base/text/strings.h"
#include "slurm/read/cells.h"
#include "slurm/read/queue.h"

namespace allot::slurm {
namespace {

// The words of one record. Before the keys that are read here, only the job's name is free text, and that is
// known. So the first word with such a key is the true one.
class Record {
 public:
  explicit Record(std::string_view after_name) : text_(cut(after_name, '\n').first) {}

  [[nodiscard]] Cell operator[](std::string_view key) const {
    const std::size_t at = text_.find(fmt::format(" {}=", key));
    return {key, at == std::string_view::npos ? "" : cut(text_.substr(at + key.size() + 2), ' ').first};
  }
  // Of "0:0:*:1".
  [[nodiscard]] Cell part(std::string_view key, std::size_t place) const {
    const auto parts = split((*this)[key].text, ':');
    return {key, place < parts.size() ? parts[place] : ""};
  }

 private:
  std::string_view text_;
};

std::optional<Record> record_of(const Job& job, std::string_view text) {
  const std::string head = fmt::format("JobId={} ", number(job.id));
  const std::size_t start = text.starts_with(head) ? 0 : text.find('\n' + head);
  const std::string name = " JobName=" + job.request().name;
  const std::size_t at = text.find(name, start);
  if (start == std::string_view::npos || at == std::string_view::npos) return std::nullopt;
  return Record{text.substr(at + name.size())};
}

// Without a range, the count is only Slurm's guess.
void read_node_count(ResourceRequest& resources, const Record& record, Values& values) {
  const auto [least, most] = cut(record["NumNodes"].text, '-');
  resources.max_nodes = most ? values.count({"NumNodes", *most}) : std::nullopt;
  if (most) resources.min_nodes = values.count({"NumNodes", least});
  if (!most && resources.min_nodes == 1 && resources.tasks) resources.min_nodes.reset();
}

void read_cpus(Submission& submission, const Record& record, Values& values) {
  ResourceRequest& resources = submission.request.resources;
  const std::uint32_t nodes = submission.asked.nodes;
  const std::uint32_t each = resources.cpus_per_task.value_or(1);
  // `scontrol update` can leave these two above what the tasks need.
  const std::uint32_t on_node = values.count(record["MinCPUsNode"]).value_or(0);
  const std::uint32_t in_all = submission.asked.cpus;
  if (on_node > each * resources.tasks_per_node.value_or(1)) resources.min_cpus_per_node = on_node;
  if (in_all > each * submission.asked.tasks && in_all > on_node * nodes)
    resources.min_cpus_per_node = (in_all + nodes - 1) / nodes;
  resources.sockets_per_node = values.count(record.part("ReqB:S:C:T", 1));
  resources.cores_per_socket = values.count(record.part("ReqB:S:C:T", 2));
  resources.threads_per_core = values.count(record.part("ReqB:S:C:T", 3));
  resources.tasks_per_socket = values.count(record.part("NtasksPerN:B:S:C", 2));
  resources.tasks_per_core = values.count(record.part("NtasksPerN:B:S:C", 3));
}

std::string oddity_of(const Record& record) {
  if (record["Contiguous"].text == "1") return "its --contiguous";
  if (!record["CoreSpec"].word().empty()) return "its --core-spec";
  if (!record["Switches"].word().empty()) return "its --switches";
  return record["CpusPerTres"].word().empty() ? "" : "its --cpus-per-gpu";
}

}  // namespace

Query details_query(JobId id) {
  return {{"scontrol", "--all", "--oneliner", "show", "job", std::to_string(number(id))}};
}

Result<> add_details(Listed& listed, const Output& output) {
  const auto record = record_of(listed.job, output.text);
  if (!record) return {};
  Values values{output.command};
  Submission submission = *listed.job.submission;
  JobRequest& request = submission.request;
  ResourceRequest& resources = request.resources;
  if (!listed.job.run) {
    read_node_count(resources, *record, values);
    read_cpus(submission, *record, values);
  }
  if (const auto mib = values.amount((*record)["MinMemoryCPU"], 'M'); mib > 0)
    resources.memory = {MemoryRequest::Per::cpu, mib};
  if (const auto mib = values.amount((*record)["MinMemoryNode"], 'M'); mib > 0)
    resources.memory = {MemoryRequest::Per::node, mib};
  resources.excluded_nodes = values.hosts((*record)["ExcNodeList"]);
  resources.tmp_disk_mib = values.amount((*record)["MinTmpDiskNode"], 'M');
  if ((*record)["BatchFlag"].text == "0") request.kind = JobKind::attended;
  request.time_min = values.time_limit((*record)["TimeMin"]);
  request.deadline = values.instant((*record)["Deadline"]);
  listed.job.attempt = values.count((*record)["Restarts"]).value_or(0);
  ALLOT_TRY(values.verdict());
  if (listed.oddity.empty()) listed.oddity = oddity_of(*record);
  listed.job.submission = std::make_shared<const Submission>(std::move(submission));
  return {};
}

}  // namespace allot::slurm
