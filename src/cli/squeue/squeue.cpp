// squeue: lists jobs, or their steps.
#include <algorithm>

#include "base/text/strings.h"
#include "cli/commands.h"
#include "cli/common/failure_text.h"
#include "cli/squeue/json.h"
#include "cli/squeue/settings.h"
#include "cli/squeue/sheet.h"

namespace allot::cli {
namespace {

using namespace squeue;

// How one kind of line is shown.
template <class F>
struct View {
  Table<F> table;
  std::vector<const F*> keys;  // the most significant first
  std::vector<bool> descending;

  void lay_out(const std::vector<typename F::Line>& lines, Sheet& sheet) const {
    std::string text;
    for (const auto& line : lines) {
      for (const F* key : keys) sheet.add_value(key->order_of(line));
      text.clear();
      table.append(text, line);
      sheet.add_text(text);
    }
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
    view.keys.push_back(field);
    view.descending.push_back(key.descending);
  }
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

Answer<Snapshot> lay_out(const Settings& settings, const View<StepField>& view, Sheet& sheet) {
  return take_snapshot(settings.selection, [&](Snapshot& part) {
    view.lay_out(step_lines(part, settings.selection), sheet);
    part.rows.clear();
  });
}

// Rows are laid out as they come, but for those that may be folded into one that comes later.
Answer<Snapshot> lay_out(const Settings& settings, const View<JobField>& view, Sheet& sheet) {
  const bool folds = !settings.style.each_task && !settings.array_unique;
  std::vector<wire::QueueRow> tasks;
  auto rest = take_snapshot(settings.selection, [&](Snapshot& part) {
    const auto is_kept_back = [&](const wire::QueueRow& row) { return folds && is_waiting_task(row.job); };
    std::copy_if(part.rows.begin(), part.rows.end(), std::back_inserter(tasks), is_kept_back);
    std::erase_if(part.rows, is_kept_back);
    view.lay_out(job_lines(part, settings.style), sheet);
    part.rows = std::vector<wire::QueueRow>{};
  });
  ALLOT_TRY(rest);
  rest->rows = std::move(tasks);
  fold_waiting_tasks(*rest);
  view.lay_out(job_lines(*rest, settings.style), sheet);
  return rest;
}

template <class F>
int list(const Settings& settings, const Result<View<F>>& view) {
  if (!view) return report(view.error());
  return repeat_listing(settings.frame, [&] {
    Sheet sheet{view->descending};
    const auto snapshot = lay_out(settings, *view, sheet);
    if (!snapshot) return report_failure(settings.selection.steps, snapshot.error());
    if (!begin_listing(settings.frame, snapshot->cluster, snapshot->now)) return 1;
    if (!settings.frame.no_header) view->table.print_header();
    sheet.print_sorted();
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
  if (settings->selection.steps) return list(*settings, make_view(*settings, step_fields(), "job step"));
  return list(*settings, make_view(*settings, job_fields(), "job"));
}

}  // namespace allot::cli
