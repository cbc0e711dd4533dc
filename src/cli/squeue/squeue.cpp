// squeue: lists jobs, or their steps.
#include <algorithm>

#include "base/text/strings.h"
#include "cli/commands.h"
#include "cli/common/failure_text.h"
#include "cli/squeue/json.h"
#include "cli/squeue/settings.h"

namespace allot::cli {
namespace {

using namespace squeue;

// How one kind of line is shown.
template <class F>
struct View {
  Table<F> table;
  std::vector<std::pair<const F*, bool>> keys;  // with "descending"; the least significant first

  void show(std::vector<typename F::Line> lines, bool with_header) const {
    for (const auto& key : keys) {
      sort_lines(lines, [&](const auto& line) { return key.first->order_of(line); }, key.second);
    }
    if (with_header) table.print_header();
    table.print_lines(lines);
  }
};

// As in Slurm, an unknown field is reported and the listing goes on. `kind` is "job" or "job step".
template <class F>
Result<View<F>> make_view(const Settings& settings, std::span<const F> fields, const std::string& kind) {
  const Frame& frame = settings.frame;
  auto layout = frame.words
                    ? parse_word_layout(*frame.words)
                    : parse_letter_layout(*frame.letters == "%all" ? every_letter(fields) : *frame.letters);
  ALLOT_TRY(layout);
  View<F> view{Table<F>(std::move(*layout), fields)};
  for (const auto& column : view.table.columns()) {
    if (column.field == nullptr)
      print_error("Invalid " + kind + " format specification: " + printable(column.spec.field));
  }
  for (const SortKey& key : parse_sort_keys(settings.sort + ",i")) {
    const F* field = find_by_letter(fields, key.letter);
    if (field == nullptr) return fail("Invalid sort specification: " + printable({&key.letter, 1}));
    view.keys.emplace_back(field, key.descending);
  }
  std::reverse(view.keys.begin(), view.keys.end());
  return view;
}

int report_failure(bool of_steps, const CallFailure& failure) {
  print_bare_error((of_steps ? "slurm_get_job_steps error: " : "slurm_load_jobs error: ") +
                   slurm_message(failure));
  return 1;
}

// -w: each name must be a node's. "localhost" is the node that this command runs on.
Result<void, Exit> check_nodes(std::vector<std::string>& names) {
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!cluster) return tl::make_unexpected(Exit{report_failure(false, cluster.error())});
  const std::vector<Node>& nodes = cluster->site.nodes;
  for (std::string& name : names) {
    if (name == "localhost") name = cluster->daemon.host;
    if (std::none_of(nodes.begin(), nodes.end(), [&](const Node& node) { return node.name == name; })) {
      return tl::make_unexpected(Exit{report({"Invalid node name " + printable(name)})});
    }
  }
  return {};
}

template <class F, class MakeLines>
int list(const Settings& settings, const Result<View<F>>& view, const MakeLines& lines_of) {
  if (!view) return report(view.error());
  return repeat_listing(settings.frame, [&] {
    auto snapshot = take_snapshot(settings.selection);
    if (!snapshot) return report_failure(settings.selection.steps, snapshot.error());
    if (!begin_listing(settings.frame, snapshot->cluster, snapshot->now)) return 1;
    view->show(lines_of(*snapshot), !settings.frame.no_header);
    return 0;
  });
}

int list_as_json(const Settings& settings) {
  const auto snapshot = take_snapshot(settings.selection);
  if (!snapshot) return report_failure(settings.selection.steps, snapshot.error());
  const auto& clusters = settings.frame.clusters;
  if (clusters && !check_clusters(*clusters, snapshot->cluster)) return 1;
  const auto printed = print_json(*snapshot, settings);
  return printed ? 0 : report_failure(settings.selection.steps, printed.error());
}

}  // namespace

int squeue_main(int argc, char** argv) {
  auto settings = read_settings(argc, argv);
  if (!settings) return settings.error().status;
  if (auto& nodes = settings->selection.nodes) {
    if (const auto checked = check_nodes(*nodes); !checked) return checked.error().status;
  }
  if (settings->json) return repeat_listing(settings->frame, [&] { return list_as_json(*settings); });
  if (settings->selection.steps) {
    return list(*settings, make_view(*settings, step_fields(), "job step"),
                [&](const Snapshot& snapshot) { return step_lines(snapshot, settings->selection); });
  }
  return list(*settings, make_view(*settings, job_fields(), "job"), [&](Snapshot& snapshot) {
    if (!settings->style.each_task && !settings->array_unique) fold_waiting_tasks(snapshot);
    return job_lines(snapshot, settings->style);
  });
}

}  // namespace allot::cli
