#include "guide/guide.h"

#include "guide/sections/sections.h"

namespace allot::guide {
namespace {

Texts introduction(const Survey& survey) {
  std::uint64_t nodes = 0;
  std::uint64_t cores = 0;
  std::uint64_t gpus = 0;
  for (const NodeKind& kind : survey.compute_kinds) {
    nodes += kind.names.size();
    cores += kind.names.size() * kind.node->cores();
    gpus += kind.names.size() * kind.node->gpus.size();
  }
  return {say("This cluster has {} with {}{}. You describe a job in a script, and the job runs when there is "
              "room "
              "for it. {}",
              {counted(nodes, "compute node"), counted(cores, "core"),
               gpus > 0 ? " and " + counted(gpus, "GPU") : "",
               survey.scheduler.is_allot() ? "Its batch system, allot, takes Slurm's commands and scripts."
                                           : "Its batch system is Slurm."}),
          say("This was written from the cluster's own configuration on {}. `allot guide` prints it as it is "
              "now.{}",
              {day_text(survey.calendar().local(survey.now)),
               survey.scheduler.has_further_rules
                   ? say(" Slurm has further rules here; `allot check` asks it about a script.")
                   : Text{}})};
}

}  // namespace

Guide guide_to(Site site, const Calendar& calendar, Instant now, const Scheduler& scheduler, Extent extent) {
  const Survey survey{std::move(site), calendar, now, scheduler};
  Examples examples{survey};
  Document document{.title = say(extent == Extent::whole ? "{}: a guide for users" : "{} on one page",
                                 {survey.site().name}),
                    .introduction = introduction(survey),
                    .sections = {quick_reference(survey, examples)}};
  if (extent == Extent::whole) {
    for (const auto write : {login_nodes, hardware, partitions, limits, qos_and_preemption, accounts,
                             waiting_and_billing, reservations, features_and_switches, licences, file_systems,
                             modules, parallel_programs, node_rules, known_problems, help}) {
      if (Section section = write(survey, examples); !section.blocks.empty())
        document.sections.push_back(std::move(section));
    }
  }
  return {std::move(document), examples.script(), examples.given()};
}

}  // namespace allot::guide
