#include "cli/listing/node_measures.h"

#include "wire/vitals.h"

namespace allot::cli::measures {
namespace {

template <class Figures, class Amount>
Measure among(const Figures* figures, Amount Figures::* member) {
  return figures != nullptr ? Measure{figures->*member} : std::nullopt;
}

Measure as_percent(Measure permille) { return permille ? Measure{(*permille + 5) / 10} : std::nullopt; }

const HostVitals* vitals(const NodeView& view) { return wire::live_vitals(*view.state); }
const HostActivity* activity(const NodeView& view) { return wire::live_activity(*view.state); }

}  // namespace

Measure load_hundredths(const NodeView& view) { return among(vitals(view), &HostVitals::load_hundredths); }
Measure free_memory_mib(const NodeView& view) { return among(vitals(view), &HostVitals::free_memory_mib); }

Measure available_memory_mib(const NodeView& view) {
  return among(activity(view), &HostActivity::available_memory_mib);
}

Measure cpu_percent(const NodeView& view) {
  return as_percent(among(activity(view), &HostActivity::cpu_permille));
}

Measure gpu_percent(const NodeView& view) {
  return view.node->gpus.empty() ? std::nullopt
                                 : as_percent(among(activity(view), &HostActivity::gpu_permille));
}

Measure received_bytes_per_s(const NodeView& view) {
  return among(activity(view), &HostActivity::received_bytes_per_s);
}

Measure sent_bytes_per_s(const NodeView& view) {
  return among(activity(view), &HostActivity::sent_bytes_per_s);
}

std::string text_of(Measure measure) { return measure ? std::to_string(*measure) : "N/A"; }

}  // namespace allot::cli::measures
