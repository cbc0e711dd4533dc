// sinfo: lists partitions and nodes.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/text/hostlist.h"
#include "base/text/times.h"
#include "cli/commands.h"
#include "cli/common/failure_text.h"
#include "cli/common/filters.h"
#include "cli/listing/frame.h"
#include "cli/listing/partition_facts.h"
#include "cli/listing/reservation_facts.h"
#include "cli/manual/catalogue.h"
#include "cli/sinfo/groups.h"
#include "cli/sinfo/json.h"

namespace allot::cli {
namespace {

using namespace sinfo;

struct Settings {
  Frame frame;
  Selection selection;
  std::optional<std::string> sort;
  bool summarize = false;
  bool reservations = false;
  std::optional<json::Request> json;
};

CommandLine command_line(Settings& settings) {
  Selection& only = settings.selection;
  const auto partitions = [&only](std::string_view list) -> Result<> {
    only.partitions = comma_list(list);
    return {};
  };
  const auto nodes = [&only](std::string_view list) -> Result<> {
    const auto names = parse_nodes(list);
    ALLOT_TRY(names);
    only.nodes.emplace(names->begin(), names->end());
    return {};
  };
  const auto states = [&only](std::string_view list) -> Result<> {
    auto filter = parse_state_filter(list);
    if (!filter) {
      print_error(fmt::format("Bad state string: \"{}\"", printable(filter.error().message)));
      return fail(
          "valid states: down,idle,allocated,mixed,drain,drained,draining,completing,maint,reserved,"
          "no_respond,power_down,powered_down,powering_down,powering_up,reboot,reboot^,unknown");
    }
    only.states = std::move(*filter);
    return {};
  };
  const auto only_if_silent = [&only](bool silent) {
    return [&only, silent](std::string_view /*none*/) -> Result<> {
      only.silent = silent;
      return {};
    };
  };
  std::vector<Option> own{
      {'N', "Node", flag(), "a line for each node", sets(only.each_node)},
      {'s', "summarize", flag(), "a line for each partition", sets(settings.summarize)},
      {'R', "list-reasons", flag(), "why nodes are drained or down", sets(only.only_with_reason)},
      {'T', "reservation", flag(), "list reservations", sets(settings.reservations)},
      {'p', "partition", takes("NAMES", Offer::partitions), "only these partitions", partitions,
       "SINFO_PARTITION"},
      {'p', "partitions", takes("NAMES", Offer::partitions), "", partitions},
      {'n', "nodes", takes("NODES", Offer::nodes), "only these nodes", nodes},
      {'t', "states", takes("STATES", Offer::node_states),
       "only nodes in one of these states, or with & in all", states},
      {'d', "dead", flag(), "only nodes that do not respond", only_if_silent(true)},
      {'r', "responding", flag(), "only nodes that respond", only_if_silent(false)},
      {'e', "exact", flag(), "separate lines for nodes of different sizes", sets(only.exact)},
      {'S', "sort", takes("KEYS"), "sort by these letters; the default is #P,-t", stores(settings.sort),
       "SINFO_SORT"},
      {0, "noconvert", flag(), "", is_always_so()},
  };
  return {.synopsis = "[OPTIONS]",
          .summary = "Lists partitions and the state of their nodes.",
          .options = with_frame_options(std::move(own), settings.frame),
          .notes =
              "Common letters: %P partition, %N nodes, %D their number, %t and %T state, %c CPUs, %m memory "
              "in MiB,\n"
              "%C CPUs by state, %l time limit, %G GPUs, %E reason. -o %all shows every one.\n"};
}

std::string usual_format(const Settings& settings, const Site& site) {
  constexpr std::size_t kLeastNameWidth = 9;
  const Partition* usual = default_partition(site);
  std::size_t partition = std::max(kLeastNameWidth, usual == nullptr ? 0 : usual->name.size() + 1);
  for (const Partition& each : site.partitions) partition = std::max(partition, each.name.size());
  std::size_t node = kLeastNameWidth;
  for (const Node& each : site.nodes) node = std::max(node, each.name.size());

  const bool is_long = settings.frame.long_form;
  if (settings.summarize) return fmt::format("%{}P %.5a %.10l %.16F %N", partition);
  if (settings.selection.each_node) {
    return fmt::format("%{}N %.6D %.{}P {}", node, partition,
                       is_long ? "%.11T %4c %.8z %.6m %.8d %.6w %.8f %20E" : "%6t");
  }
  if (settings.selection.only_with_reason) return is_long ? "%20E %12U %19H %6t %N" : "%20E %9u %19H %N";
  if (const char* chosen = std::getenv("SINFO_FORMAT")) return chosen;
  return fmt::format("%{}P %.5a %.10l {} %N", partition,
                     is_long ? "%.10s %.4r %.8h %.10g %.6D %.11T" : "%.6D %.6t");
}

// In Slurm's "%all", a space follows the value of each capital letter.
Result<Layout> layout_of_all() {
  auto layout = parse_letter_layout(every_letter(node_fields()));
  for (ColumnSpec& column : layout->columns) {
    if (std::isupper(column.field[0]) != 0) column.suffix.insert(0, " ");
  }
  return layout;
}

// As in Slurm, an unknown field is reported and the listing goes on.
Result<Table<NodeField>> make_table(const Settings& settings, const Site& site) {
  const auto& words = settings.frame.words;
  const std::string format = words ? *words : settings.frame.letters.value_or(usual_format(settings, site));
  const bool is_all =
      words ? equals_ignoring_case(format.substr(0, format.find(':')), "all") : format == "%all";
  auto layout = is_all ? layout_of_all() : (words ? parse_word_layout : parse_letter_layout)(format);
  ALLOT_TRY(layout);
  Table<NodeField> table(std::move(*layout), node_fields());
  for (const auto& column : table.columns()) {
    if (column.field != nullptr) continue;
    if (words) {
      print_error("Invalid job format specification: " + printable(column.spec.field));
    } else {
      print_bare_error("Invalid node format specification: " + printable(column.spec.field));
    }
  }
  return table;
}

// As in Slurm, a letter that names no field is skipped.
void sort_groups(std::vector<NodeGroup>& groups, std::string_view sort) {
  const auto place_in_site = [](const NodeGroup& group) {
    return SortValue{group.partition - group.site->partitions.data()};
  };
  std::vector<SortKey> keys = parse_sort_keys(sort);
  std::reverse(keys.begin(), keys.end());
  for (const SortKey& key : keys) {
    const NodeField* field = find_by_letter(node_fields(), key.letter);
    if (field == nullptr) continue;
    const bool by_place = key.as_configured && key.letter == 'P';
    sort_lines(
        groups,
        [&](const NodeGroup& group) { return by_place ? place_in_site(group) : field->order_of(group); },
        key.descending);
  }
}

void list_reservations(const std::vector<ReservationView>& views, bool with_header) {
  if (views.empty()) return print("No reservations in the system\n");
  constexpr std::string_view kHeading = "RESV_NAME";
  constexpr std::string_view kLine = "{:{}}  {:>8}  {:>19}  {:>19}  {:>11}  {}\n";
  std::size_t width = kHeading.size();
  for (const ReservationView& view : views) width = std::max(width, view.reservation->name.size());
  if (with_header)
    print(fmt::format(kLine, kHeading, width, "STATE", "START_TIME", "END_TIME", "DURATION", "NODELIST"));
  for (const ReservationView& view : views) {
    print(fmt::format(kLine, printable(view.reservation->name), width, view.state(),
                      format_instant(view.window.start), format_instant(view.window.end),
                      format_duration(view.duration()), compress_hostlist(view.reservation->nodes)));
  }
}

int list(const Settings& settings) {
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!cluster) {
    print_bare_error("slurm_load_partitions: " + slurm_message(cluster.error()));
    return 1;
  }
  const auto table = make_table(settings, cluster->site);
  if (!table) return report(table.error());
  const Instant now = wall_clock();
  if (settings.json) {
    if (settings.frame.clusters && !check_clusters(*settings.frame.clusters, cluster->site.name)) return 1;
    print_json(*settings.json, *cluster, group_nodes(*cluster, settings.selection, *table, now), now);
    return 0;
  }
  if (!begin_listing(settings.frame, cluster->site.name, now)) return 1;
  if (settings.reservations) {
    list_reservations(reservation_views(*cluster, now), !settings.frame.no_header);
    return 0;
  }
  std::vector<NodeGroup> groups = group_nodes(*cluster, settings.selection, *table, now);
  sort_groups(groups, settings.sort.value_or(settings.selection.each_node ? "N" : "#P,-t"));
  if (!settings.frame.no_header) table->print_header();
  table->print_lines(groups);
  return 0;
}

}  // namespace

int sinfo_main(int argc, char** argv) {
  Settings settings;
  // The columns of a format still decide which nodes share a record.
  const auto operands =
      json::parse_with_json(command_line(settings), {"noheader", "sort"}, settings.json, argc, argv);
  if (!operands) return operands.error().status;
  if (!check_frame(settings.frame)) return 1;
  if (settings.json && settings.reservations)
    return report({"--reservation has no JSON; use scontrol show reservation --json"});
  if (!operands->empty())
    print_warning(printable(operands->front()) + " has no effect; -n names nodes, and -p partitions");
  return repeat_listing(settings.frame, [&] { return list(settings); });
}

manual::Command describe_sinfo() {
  Settings settings;
  manual::Command command = manual::describe(json::with_option(command_line(settings)));
  manual::add_fields(node_fields(), command.tables[manual::kFields], command.tables[manual::kConstantFields]);
  command.tables[manual::kNodeStates] = manual::terms_of(state_filter_words());
  return command;
}

}  // namespace allot::cli
