// `scontrol show`: finds the entity, and shows those that need no cluster.
#include <array>
#include <cstdlib>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/common/filters.h"
#include "cli/common/options.h"
#include "cli/scontrol/vocabulary.h"
#include "cli/scontrol/words.h"

namespace allot::cli::scontrol {
namespace {

int complain_of_hostlist(std::string_view text, const Error& error) {
  complain("Invalid hostlist: " + printable(text));
  return report(error);
}

int show_hostnames(const Style& /*style*/, std::string_view hostlist) {
  if (hostlist.data() == nullptr) {
    const char* of_job = std::getenv("SLURM_JOB_NODELIST");
    if (of_job == nullptr) of_job = std::getenv("SLURM_NODELIST");
    if (of_job == nullptr) {
      print_error("host list is empty");
      return 0;  // as in Slurm, so that a script under `set -e` goes on outside a job
    }
    hostlist = of_job;
  }
  const auto names = expand_hostlist(hostlist);
  if (!names) return complain_of_hostlist(hostlist, names.error());
  for (const std::string& name : *names) print(name + '\n');
  return 0;
}

template <bool kSorted>
int show_hostlist(const Style& /*style*/, std::string_view text) {
  if (text.data() == nullptr) return complain("invalid encode argument");
  auto names = parse_nodes(text);
  if (!names) return complain_of_hostlist(text, names.error());
  if (kSorted) std::sort(names->begin(), names->end(), host_before);
  print(compress_hostlist(*names) + '\n');
  return 0;
}

enum class Forms : std::uint8_t { text, text_and_json };

struct Entity {
  Keyword keyword;
  // `id` is a null view if none was given. Null for an entity that allot does not have.
  int (*show)(const Style&, std::string_view id) = nullptr;
  Forms forms = Forms::text;
};

constexpr auto kEntities = std::to_array<Entity>({
    {{"jobs"}, show_jobs, Forms::text_and_json},
    {{"jobid"}, show_jobs, Forms::text_and_json},
    {{"steps"}, show_steps, Forms::text_and_json},
    {{"nodes"}, show_nodes, Forms::text_and_json},
    {{"partitions", 2}, show_partitions, Forms::text_and_json},
    {{"partitionname", 2}, show_partitions, Forms::text_and_json},
    {{"config"}, show_config},
    {{"hostnames", 5}, show_hostnames},
    {{"hostlist", 5}, show_hostlist<false>},
    {{"hostlistsorted", 9}, show_hostlist<true>},
    {{"reservations"}, show_reservations, Forms::text_and_json},
    {{"reservationname"}, show_reservations, Forms::text_and_json},
    {{"licenses"}, show_licences, Forms::text_and_json},
    {{"aliases"}},
    {{"assoc_mgr", 2}},
    {{"bbstat", 2}},
    {{"burstbuffer", 2}},
    {{"daemons"}},
    {{"dwstat", 2}},
    {{"federation", 2}},
    {{"frontend", 2}},
    {{"slurmd", 2}},
    {{"topology"}, show_topology},
});

}  // namespace

int show(const Style& style, Words words) {
  std::string_view name = words[0];
  std::string_view id;
  if (words.size() > 1) {
    id = words[1];
  } else if (const std::size_t equals = name.find('='); equals != std::string_view::npos) {
    id = name.substr(equals + 1);
    name = name.substr(0, equals);
  }
  const Entity* entity = find_keyword(kEntities, name);
  if (entity == nullptr) return complain("invalid entity:" + printable(words[0]) + " for keyword:show ");
  if (entity->show == nullptr)
    return report({"show " + std::string(entity->keyword.name) + " is not supported yet"});
  if (style.json && entity->forms == Forms::text)
    return complain_of_json("show " + std::string(entity->keyword.name));
  return entity->show(style, id);
}

manual::Names entity_names() { return manual::names_of(kEntities, kNameOfKeyword, &Entity::show); }

}  // namespace allot::cli::scontrol
