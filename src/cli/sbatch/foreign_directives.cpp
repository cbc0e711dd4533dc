// #PBS and #BSUB lines, translated into sbatch's options as far as Slurm translates them.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text/strings.h"
#include "cli/sbatch/directives.h"
#include "cli/submit/request.h"

namespace allot::cli::sbatch {
namespace {

using submit::mistake;
using submit::Mistake;

// The options that one directive becomes.
struct Output {
  submit::Options& options;
  std::string_view mark;
  std::uint32_t line = 0;
  Words words;

  void add(std::string_view option, std::string_view value) {
    words.push_back({fmt::format("--{}{}{}", option, value.empty() ? "" : "=", value), line});
  }
  void add(std::string_view option, std::uint64_t value) { add(option, std::to_string(value)); }
  void skip(std::string_view what) const {
    options.warnings.push_back({fmt::format("{} {} has no effect", mark, what), line});
  }
};

using Translate = void (*)(Output&, std::string_view value);

// "2:ppn=4:gpus=1+n7".
void pbs_nodes(Output& out, std::string_view text) {
  std::uint64_t nodes = 0;
  std::uint64_t tasks = 0;
  std::vector<std::string> names;
  for (const std::string_view group : split(text, '+')) {
    std::uint64_t count = 1;
    std::uint64_t tasks_each = 0;
    for (const std::string_view part : split(group, ':')) {
      const auto [key, value] = cut(part, '=');
      if (const auto number = parse_u32(part)) {
        count = *number;
      } else if (!value) {
        names.emplace_back(part);
      } else if (key == "ppn" && parse_u32(*value)) {
        tasks_each = *parse_u32(*value);
      } else if (key == "gpus") {
        out.add("gres", fmt::format("gpu:{}", *value));
      } else {
        out.skip(fmt::format("-l {}", part));
      }
    }
    nodes += count;
    tasks += count * tasks_each;
  }
  out.add("nodes", nodes);
  if (tasks > 0) out.add("ntasks", tasks);
  if (!names.empty()) out.add("nodelist", join(names, ","));
}

struct Resource {
  std::string_view key;
  std::string_view option;
};
constexpr auto kResources = std::to_array<Resource>({
    {"walltime", "time"},
    {"cput", "time"},
    {"pcput", "time"},
    {"mem", "mem"},
    {"file", "tmp"},
    {"nice", "nice"},
    {"select", "nodes"},
    {"ncpus", "mincpus"},
    {"mpiprocs", "ntasks-per-node"},
    {"proc", "constraint"},
    {"naccelerators", "gpus-per-node"},
});

// Only "nodes=" and times have colons of their own; elsewhere, as in "select=2:ncpus=4", one ends an item.
std::vector<std::string_view> resource_items(std::string_view text) {
  std::vector<std::string_view> items;
  for (const std::string_view item : split(text, ',')) {
    const bool is_one = item.starts_with("nodes=") || std::ranges::count(item, '=') <= 1;
    for (const std::string_view part : is_one ? std::vector{item} : split(item, ':')) items.push_back(part);
  }
  return items;
}

void pbs_resources(Output& out, std::string_view text) {
  std::uint32_t cpus = 0;
  std::uint32_t tasks = 0;
  for (const std::string_view item : resource_items(text)) {
    const auto [key, value] = cut(item, '=');
    const auto* known = std::ranges::find(kResources, key, &Resource::key);
    if (key == "nodes" && value) {
      pbs_nodes(out, *value);
    } else if (known == kResources.end() || value.value_or("").empty()) {
      out.skip(fmt::format("-l {}", item));
    } else {
      out.add(known->option, *value);
      if (key == "ncpus") cpus = parse_u32(*value).value_or(0);
      if (key == "mpiprocs") tasks = parse_u32(*value).value_or(0);
    }
  }
  if (tasks > 0 && cpus > tasks && cpus % tasks == 0) out.add("cpus-per-task", cpus / tasks);
}

void pbs_mail(Output& out, std::string_view letters) {
  for (const auto& [letter, type] : {std::pair{'b', "BEGIN"}, {'e', "END"}, {'a', "FAIL"}}) {
    if (letters.find(letter) != std::string_view::npos) out.add("mail-type", type);
  }
}

void pbs_attribute(Output& out, std::string_view text) {
  const auto [key, value] = cut(text, '=');
  if (key == "depend" && value) return out.add("dependency", *value);
  const auto mask = key == "umask" ? submit::parse_umask(value.value_or("")) : std::nullopt;
  if (!mask) return out.skip(fmt::format("-W {}", text));
  out.options.umask = mask;
}

void pbs_rerunnable(Output& out, std::string_view answer) {
  if (answer != "y" && answer != "n") return out.skip(fmt::format("-r {}", answer));
  out.add(answer == "y" ? "requeue" : "no-requeue", "");
}

void pbs_variables(Output& out, std::string_view list) {
  out.add("export",
          fmt::format("{},{}", out.options.exports.text.empty() ? "ALL" : out.options.exports.text, list));
}

// "4", or "2,4" for at most four.
void bsub_tasks(Output& out, std::string_view text) { out.add("ntasks", text.substr(text.rfind(',') + 1)); }

// LSF counts in KiB.
void bsub_memory(Output& out, std::string_view text) {
  out.add("mem-per-cpu", fmt::format("{}{}", text, parse_u64(text) ? "K" : ""));
}

void bsub_hosts(Output& out, std::string_view text) {
  const auto names = split(text, ' ');
  out.add("nodelist", join({names.begin(), names.end()}, ","));
}

void is_the_default(Output& /*out*/, std::string_view /*value*/) {}

// With neither an option nor a translation, it is accepted with no effect.
struct Rule {
  std::string_view spelling;
  bool takes_value = true;
  std::string_view option;
  Translate translate = nullptr;
};

constexpr auto kPbs = std::to_array<Rule>({
    {"-a", true, "begin"},
    {"-A", true, "account"},
    {"-e", true, "error"},
    {"-h", false, "hold"},
    {"-J", true, "array"},
    {"-t", true, "array"},
    {"-M", true, "mail-user"},
    {"-N", true, "job-name"},
    {"-o", true, "output"},
    {"-p", true, "nice"},
    {"-q", true, "partition"},
    {"-l", true, "", pbs_resources},
    {"-m", true, "", pbs_mail},
    {"-r", true, "", pbs_rerunnable},
    {"-v", true, "", pbs_variables},
    {"-W", true, "", pbs_attribute},
    {"-V", false, "", is_the_default},
    {"-j", true, "", is_the_default},
    {"-c"},
    {"-C"},
    {"-k"},
    {"-S"},
    {"-u"},
    {"-I", false},
    {"-z", false},
});

constexpr auto kBsub = std::to_array<Rule>({
    {"-cwd", true, "chdir"},
    {"-c", true, "chdir"},
    {"-e", true, "error"},
    {"-J", true, "job-name"},
    {"-o", true, "output"},
    {"-q", true, "partition"},
    {"-W", true, "time"},
    {"-x", false, "exclusive"},
    {"-m", true, "", bsub_hosts},
    {"-M", true, "", bsub_memory},
    {"-n", true, "", bsub_tasks},
});

tl::unexpected<Mistake> not_understood(const Output& out, std::string_view what) {
  return mistake(
      {fmt::format("line {}: {} {}", out.line, out.mark, what),
       fmt::format("remove the line, or add --ignore-pbs to leave all {} lines unread", out.mark)});
}

Result<void, Mistake> translate(Output& out, std::span<const Rule> rules, const Words& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    out.line = word->line;
    const auto rule = std::ranges::find_if(rules, [&](const Rule& each) {
      return each.takes_value ? word->text.starts_with(each.spelling) : word->text == each.spelling;
    });
    if (rule == rules.end()) return not_understood(out, word->text + " is not understood");
    std::string_view value = std::string_view(word->text).substr(rule->spelling.size());
    if (rule->takes_value && value.empty()) {
      if (++word == words.end()) return not_understood(out, fmt::format("{} needs a value", rule->spelling));
      value = word->text;
    }
    if (rule->translate != nullptr) {
      rule->translate(out, value);
    } else if (!rule->option.empty()) {
      out.add(rule->option, value);
    } else {
      out.skip(rule->spelling);
    }
  }
  return {};
}

}  // namespace

Result<void, Mistake> apply_foreign(submit::Options& options, const Directives& directives) {
  if (directives.foreign_mistake) return tl::make_unexpected(*directives.foreign_mistake);
  const bool lsf = !directives.bsub.empty();
  Output out{options, lsf ? "#BSUB" : "#PBS"};
  ALLOT_TRY(lsf ? translate(out, kBsub, directives.bsub) : translate(out, kPbs, directives.pbs));
  return submit::apply_words(options, out.words, submit::Origin::foreign_directive);
}

}  // namespace allot::cli::sbatch
