#include "cli/allot/answers/json.h"

#include "advice/prose.h"
#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "base/version.h"
#include "cli/allot/json.h"
#include "cli/common/accounts_of_host.h"
#include "words/option_words.h"
#include "words/slurm_words.h"

namespace allot::cli::answers {
namespace {

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json or_null(std::optional<Instant> time) { return time ? Json(unix_seconds(*time)) : Json(); }

template <class Number>
Json or_null(const std::optional<Number>& value) {
  return value ? Json(*value) : Json();
}

template <class Items, class Make>
Json list_of(const Items& items, const Make& make) {
  Json list = Json::array();
  for (const auto& each : items) list.push_back(make(each));
  return list;
}

std::string joined(std::vector<std::string> first, const std::vector<std::string>& second,
                   std::string_view separator) {
  first.insert(first.end(), second.begin(), second.end());
  std::erase(first, "");
  return join(first, separator);
}

const char* name_of(advice::Engine engine) { return engine == advice::Engine::slurm ? "slurm" : "allot"; }

std::string dump_with(Json answer, const Provenance& provenance) {
  answer["gaps"] = provenance.gaps;
  answer["engine"] = name_of(provenance.engine);
  return dump(answer);
}

Json start_of(const std::optional<Forecast>& forecast) {
  return forecast ? Json(unix_seconds(forecast->start)) : Json();
}

Json json_of_standing(const std::optional<advice::Standing>& standing) {
  if (!standing) return {};
  return {{"usage_hours", standing->usage_hours},
          {"fair_share", standing->fair_share},
          {"rank", standing->users > 0 ? Json(standing->rank) : Json()},
          {"users", standing->users > 0 ? Json(standing->users) : Json()}};
}

Json json_of_usage(const Usage& usage) {
  return {{"cpu_s", in_seconds(usage.user_cpu + usage.system_cpu)},
          {"peak_memory_bytes", usage.peak_memory_bytes},
          {"read_bytes", usage.read_bytes},
          {"written_bytes", usage.written_bytes}};
}

Json json_of_step(const Step& step) {
  return {{"step", step_text(step.id)},
          {"name", step.name},
          {"state", long_name(slurm_state(step.state))},
          {"exit", exit_text(step.exit)},
          {"start_time", unix_seconds(step.start)},
          {"end_time", or_null(step.end)},
          {"nodes", compress_hostlist(node_names(step.placement))},
          {"usage", json_of_usage(step.usage)}};
}

}  // namespace

std::string json_of(const Job& job, const advice::Why& why, advice::Engine engine) {
  std::vector<std::string> sentences{why.summary};
  sentences.insert(sentences.end(), why.evidence.begin(), why.evidence.end());
  const auto range = why.forecast ? why.forecast->range : std::nullopt;
  const auto of_suggestion = [](const advice::Suggestion& each) {
    return Json{{"options", each.options},       {"start_time", unix_seconds(each.start)},
                {"starts_now", each.starts_now}, {"confirmed", or_null(each.confirmed)},
                {"text", each.step.purpose},     {"command", each.step.command}};
  };
  return dump_with({{"job", advice::job_name(job)},
                    {"state", long_name(queue_state(job))},
                    {"reason", why.reason},
                    {"explanation", joined(std::move(sentences), {why.outlook}, " ")},
                    {"start_time", start_of(why.forecast)},
                    {"earliest_start_time", range ? Json(unix_seconds(range->start)) : Json()},
                    {"latest_start_time", range ? Json(unix_seconds(range->end)) : Json()},
                    {"suggestions", list_of(why.suggestions, of_suggestion)},
                    {"next_steps", list_of(why.steps,
                                           [](const advice::NextStep& each) {
                                             return Json{{"text", each.purpose}, {"command", each.command}};
                                           })}},
                   {engine, why.gaps});
}

std::string json_of(const std::string& job, const advice::Diagnosis& diagnosis,
                    std::optional<advice::Engine> engine) {
  constexpr std::array kVerdicts{"healthy", "suspect", "failed"};
  const auto of_finding = [](const advice::Finding& each) {
    return Json{{"name", each.name},
                {"kind", each.gravity == Gravity::notice ? "note" : "failure"},
                {"cause", each.cause},
                {"evidence", joined(each.facts, each.quotes, "\n")},
                {"remedy", each.remedy},
                {"command", or_null(each.command)},
                {"known_at_site", each.of_site},
                {"tasks", or_null(each.tasks.to_string())}};
  };
  return dump({{"job", or_null(job)},
               {"verdict", kVerdicts.at(number(diagnosis.verdict))},
               {"summary", diagnosis.summary},
               {"findings", list_of(diagnosis.findings, of_finding)},
               {"gaps", diagnosis.gaps},
               {"engine", engine ? Json(name_of(*engine)) : Json()}});
}

std::string json_of(const std::string& job, const advice::Fit& fit, const Provenance& provenance) {
  constexpr std::array kConfidences{"low", "medium", "high"};
  const auto& sizes = fit.scaling.sizes;
  const auto of_size = [](const advice::Scaling::Size& each) {
    return Json{{"cpus", each.cpus},
                {"runs", each.runs},
                {"elapsed_s", in_seconds(each.took)},
                {"speed_up", each.speed_up},
                {"efficiency", each.efficiency}};
  };
  return dump_with({{"job", or_null(job)},
                    {"options", fit.options},
                    {"confidence", fit.runs == 0 ? "none" : kConfidences.at(number(fit.confidence))},
                    {"runs", fit.runs},
                    {"peak_memory_bytes", or_null(fit.peak_memory_bytes)},
                    {"explanation", joined({advice::sentence(fit.summary)}, fit.notes, " ")},
                    {"scaling", list_of(sizes, of_size)},
                    {"best_cpus", sizes.empty() ? Json() : Json(sizes[fit.scaling.best].cpus)},
                    {"command", or_null(fit.command)}},
                   provenance);
}

std::string json_of(const std::string& job, const advice::Cost& cost, const Provenance& provenance) {
  return dump_with({{"job", or_null(job)},
                    {"account", or_null(cost.account)},
                    {"billing", cost.billing},
                    {"billed_hours", cost.billed_hours},
                    {"most_hours", or_null(cost.most_hours)},
                    {"standing", json_of_standing(cost.standing)},
                    {"standing_without_job", json_of_standing(cost.standing_without)},
                    {"half_faded_time", or_null(cost.half_faded)},
                    {"faded_time", or_null(cost.faded)},
                    {"rank_regained_time", or_null(cost.rank_regained)},
                    {"explanation", joined({cost.summary}, cost.details, " ")}},
                   provenance);
}

std::string json_of(const Checked& checked, const Provenance& provenance) {
  const auto of_warning = [](const Remark& each) {
    return Json{{"line", each.line > 0 ? Json(each.line) : Json()}, {"message", each.text}};
  };
  return dump_with({{"script", or_null(checked.script)},
                    {"accepted", or_null(checked.accepted)},
                    {"errors", checked.errors},
                    {"warnings", list_of(checked.warnings, of_warning)},
                    {"adjustments", checked.adjustments},
                    {"start_time", start_of(checked.forecast)},
                    {"billing", or_null(checked.billing)},
                    {"most_hours", or_null(checked.most_hours)},
                    {"explanation", join(checked.notes, " ")}},
                   provenance);
}

std::string json_of(const Packed& packed) {
  const auto of_entry = [](const Packed::Entry& each) {
    return Json{{"name", each.name}, {"about", each.about}, {"size_bytes", each.bytes.size()}};
  };
  return dump(
      {{"job", packed.job}, {"archive", packed.archive}, {"files", list_of(packed.entries, of_entry)}});
}

std::string json_of(const HistoryRow& record, const std::string& cluster) {
  const Job& job = record.job;
  const JobRequest& request = job.request();
  std::vector<std::string> options = size_options(request);
  std::erase(options, "");
  return dump({{"job", advice::job_name(job)},
               {"attempt", job.attempt},
               {"cluster", cluster},
               {"allot", version()},
               {"user", user_name(job.user())},
               {"name", request.name},
               {"account", request.account},
               {"qos", request.qos},
               {"options", options},
               {"submit_line", request.labels.submit_line},
               {"submit_host", request.labels.submit_host},
               {"work_dir", request.work_dir},
               {"state", long_name(slurm_state(job.state))},
               {"exit", job.outcome ? Json(exit_text(job.outcome->exit)) : Json()},
               {"failure", or_null(job.outcome ? job.outcome->failure : "")},
               {"submit_time", unix_seconds(job.submission->time)},
               {"start_time", job.run ? Json(unix_seconds(job.run->start)) : Json()},
               {"end_time", job.outcome ? Json(unix_seconds(job.outcome->time)) : Json()},
               {"nodes", job.run ? Json(compress_hostlist(node_names(job.run->placement))) : Json()},
               {"usage", job.run ? json_of_usage(job.run->usage) : Json()},
               {"modules", job.run ? job.run->modules : std::vector<std::string>{}},
               {"steps", list_of(record.steps, json_of_step)}});
}

}  // namespace allot::cli::answers
