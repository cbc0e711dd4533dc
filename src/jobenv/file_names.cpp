#include "jobenv/file_names.h"

#include <fmt/core.h>

#include <algorithm>

namespace allot::jobenv {
namespace {

constexpr std::size_t kMaxWidth = 10;
// What Slurm writes for %a where there is no single array task.
constexpr std::uint32_t kNoTask = 0xfffffffe;

// "%3a".
struct Field {
  std::string_view digits;
  char letter = '\0';  // none at the end of the pattern

  [[nodiscard]] std::string padded(std::uint32_t value) const {
    std::size_t width = 0;
    for (const char digit : digits)
      width = std::min(width * 10 + static_cast<std::size_t>(digit - '0'), kMaxWidth);
    std::string text = std::to_string(value);
    if (text.size() < width) text.insert(0, width - text.size(), '0');
    return text;
  }
};

// A backslash anywhere turns every replacement off.
bool is_literal(std::string_view pattern) { return pattern.find('\\') != std::string_view::npos; }

// `pattern` with each field replaced by what `replace` returns for it.
template <class Replace>
std::string replace_fields(std::string_view pattern, Replace replace) {
  std::string name;
  for (std::size_t percent = 0; (percent = pattern.find('%')) != std::string_view::npos;) {
    name += pattern.substr(0, percent);
    pattern.remove_prefix(percent + 1);
    const std::size_t digits = std::min(pattern.find_first_not_of("0123456789"), pattern.size());
    name += replace(Field{pattern.substr(0, digits), digits < pattern.size() ? pattern[digits] : '\0'});
    pattern.remove_prefix(std::min(digits + 1, pattern.size()));
  }
  return name.append(pattern);
}

std::uint32_t array_task(const Job& job) {
  const bool is_one_task = job.array && job.array->tasks.size() == 1 && (job.run || !job.array->grouped);
  return is_one_task ? job.array->tasks.front() : kNoTask;
}

std::string value_of(const Field& field, const Job& job, const Whereabouts& where) {
  const bool batch = where.step == StepId::batch;
  switch (field.letter) {
    case 'A': return field.padded(number(job.submission->id));
    case 'a': return field.padded(array_task(job));
    case 'j': return field.padded(number(job.id));
    case 'J': return field.padded(number(job.id)) + (batch ? "" : fmt::format(".{}", number(where.step)));
    case 's': return batch ? "batch" : field.padded(number(where.step));
    case 'n': return field.padded(where.node_index);
    case 't': return field.padded(where.task);
    case 'N': return where.node.empty() ? "%N" : std::string(where.node);
    case 'u': return std::string(where.user_name);
    case 'x': return job.request().name;
    default: break;
  }
  // As in Slurm, an unknown field stays as it is, but one with a width loses its percent sign.
  std::string text = field.digits.empty() ? "%" : std::string(field.digits);
  if (field.letter != '\0' && (field.letter != '%' || !field.digits.empty())) text += field.letter;
  return text;
}

}  // namespace

std::string expand_pattern(std::string_view pattern, const Job& job, const Whereabouts& where) {
  if (is_literal(pattern)) {
    std::string name;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] == '\\') ++at;
      name += pattern.substr(at, 1);
    }
    return name;
  }
  return replace_fields(pattern, [&](const Field& field) { return value_of(field, job, where); });
}

bool varies_within_step(std::string_view pattern) {
  if (is_literal(pattern)) return false;
  bool varies = false;
  replace_fields(pattern, [&](const Field& field) {
    varies = varies || field.letter == 't' || field.letter == 'n' || field.letter == 'N';
    return "";
  });
  return varies;
}

JobFiles batch_files(const Job& job, std::string_view user_name) {
  const JobRequest& request = job.request();
  Whereabouts where{.user_name = user_name};
  if (job.run && !job.run->placement.empty()) where.node = job.run->placement.front().node;

  const auto path = [&](std::string_view pattern, std::string_view otherwise) {
    std::string name = expand_pattern(pattern.empty() ? otherwise : pattern, job, where);
    if (name.starts_with('/')) return name;
    return request.work_dir + (request.work_dir.ends_with('/') ? "" : "/") + name;
  };
  JobFiles files = request.files;
  files.input = path(files.input, "/dev/null");
  files.output = path(files.output, job.array ? "slurm-%A_%a.out" : "slurm-%j.out");
  files.error = files.error.empty() ? files.output : path(files.error, "");
  return files;
}

}  // namespace allot::jobenv
