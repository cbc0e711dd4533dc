// [upkeep], [failure], [power] and [mail]: the programs that the cluster runs, and their times.
#include <fmt/core.h>

#include "base/text/strings.h"
#include "site/bounds.h"
#include "site/read/parts.h"
#include "site/text/amounts.h"

namespace allot::site {
namespace {

Parsed<Seconds> period(std::string_view text) {
  auto time = duration(text);
  if (time && *time == Seconds{0}) return mistake("it cannot be 0", R"(write "1s" or more)");
  return time;
}

Parsed<std::uint32_t> percentage(std::string_view text) {
  text = trim(text);
  if (text.ends_with('%')) text.remove_suffix(1);
  auto share = count(text);
  if (share && *share > 100) return mistake("it is over 100", "write a share of the nodes, from 0 to 100");
  return share;
}

std::string as_list(std::string_view line) {
  std::vector<std::string> words;
  for (const std::string_view word : split(line, ' ')) {
    if (!word.empty() && words.size() < bounds::kCommandWords) words.push_back(in_quotes(word));
  }
  return '[' + join(words, ", ") + ']';
}

std::optional<Mistake> fault_of_line(std::string_view line) {
  if (line.find_first_of("|&;<>$`'\"*\t\n") != std::string_view::npos)
    return Mistake{"no shell reads this", "put it in a script, and name that"};
  if (line.find(' ') == std::string_view::npos) return std::nullopt;
  return Mistake{"no shell splits this into words", "write a list: " + as_list(line)};
}

std::optional<Mistake> fault_of_words(const SiteCommand& words) {
  Mistake too_long{
      fmt::format("the command is over {} words or {} bytes", bounds::kCommandWords, bounds::kCommandBytes),
      "put it in a script, and name that"};
  if (words.empty() || words.front().empty())
    return Mistake{"it names no program", "to run none, leave it out"};
  if (words.size() > bounds::kCommandWords) return too_long;
  const std::string all = join(words, "");
  if (all.size() > bounds::kCommandBytes) return too_long;
  if (all.find('\0') != std::string::npos) return Mistake{"the command has a NUL character", "remove it"};
  if (words.front().starts_with('/')) return std::nullopt;
  return Mistake{in_quotes(words.front()) + " is not an absolute path",
                 "no PATH is searched, so begin with /"};
}

Parsed<SiteCommand> site_command(const Value& value) {
  SiteCommand words;
  if (value.kind == Value::Kind::string) {
    words.emplace_back(trim(value.text));
    if (auto fault = fault_of_line(words.front())) return tl::make_unexpected(std::move(*fault));
  } else if (value.kind != Value::Kind::list) {
    return mistake("this is not a command", R"(write a program's path, or a list: ["/bin/program", "word"])");
  }
  for (const Value& word : value.items) {
    if (word.kind != Value::Kind::string) return mistake("a word is not text", "put each in quotes");
    words.push_back(word.text);
  }
  if (auto fault = fault_of_words(words)) return tl::make_unexpected(std::move(*fault));
  return words;
}

void read_command(Section& section, std::string_view key, SiteCommand& command) {
  const Value* value = section.find(key);
  if (value == nullptr) return;
  auto words = site_command(*value);
  if (!words) return section.refuse(*value, words.error());
  command = std::move(*words);
  if (command.front().find(" -") == std::string::npos) return;
  section.draft().findings.warning(value->place, fmt::format("{}: the first word is all one path", key),
                                   "if it has arguments in it, write " + as_list(command.front()));
}

void warn_if_unused(Section& section, std::string_view key, std::string_view needs) {
  if (!section.has(key)) return;
  section.draft().findings.warning(section.place(key), fmt::format("{} has no effect without {}", key, needs),
                                   fmt::format("add {}, or remove the line", needs));
}

void read_node_upkeep(Section& section) {
  NodeUpkeep& upkeep = section.draft().site.upkeep;
  read_command(section, "prolog", upkeep.prolog);
  read_command(section, "epilog", upkeep.epilog);
  read_command(section, "health_check", upkeep.health_check);
  read_command(section, "reboot", upkeep.reboot);
  section.read("health_interval", upkeep.health_interval, period);
  section.read("command_timeout", upkeep.command_timeout, period);
  section.read("unkillable_after", upkeep.unkillable_after, period);
  if (!section.has("health_check")) warn_if_unused(section, "health_interval", "health_check");
}

void read_failure(Section& section) {
  FailurePolicy& failure = section.draft().site.failure;
  section.read("node_timeout", failure.node_timeout, period);
  read_command(section, "fence", failure.fence);
  section.read("suspect_percent", failure.suspect_percent, percentage);
}

void read_power(Section& section) {
  PowerPolicy& power = section.draft().site.power;
  read_command(section, "off", power.off);
  read_command(section, "on", power.on);
  section.read("idle_time", power.idle_time, period);
  section.read("off_time", power.off_time, duration);
  section.read("boot_time", power.boot_time, duration);
  section.read("boot_timeout", power.boot_timeout, period);
  read_node_list(section, "keep_on", power.keep_on);
  if (section.has("off") || section.has("on")) {
    section.require("off", R"(off = "/usr/local/sbin/nodes-off")");
    section.require("on", R"(on = "/usr/local/sbin/nodes-on")");
  } else {
    for (const auto* key : {"idle_time", "off_time", "keep_on"}) warn_if_unused(section, key, "off and on");
  }
  if (!section.has("boot_time") || power.boot_time <= power.boot_timeout) return;
  section.draft().findings.warning(
      section.place("boot_time"),
      fmt::format("a node that takes its boot_time, {}, has failed by boot_timeout, {}",
                  spell_duration(power.boot_time), spell_duration(power.boot_timeout)),
      "raise boot_timeout");
}

Parsed<std::string> sender(std::string_view text) {
  const auto addresses = mail_addresses(text);
  if (addresses && addresses->size() == 1) return addresses->front();
  return mistake(in_quotes(text) + " is not one plain address", R"(write it as in "hpc@example.org")");
}

Parsed<std::string> mail_domain(std::string_view text) {
  text = trim(text);
  if (text.starts_with('@')) text.remove_prefix(1);
  if (sender(fmt::format("user@{}", text))) return std::string(text);
  return mistake(in_quotes(text) + " is not a domain", R"(write it as in "example.org")");
}

void read_mail(Section& section) {
  MailPolicy& mail = section.draft().site.mail;
  section.read("enabled", mail.enabled, flag);
  read_command(section, "sendmail", mail.sendmail);
  section.read("from", mail.from, sender);
  section.read("domain", mail.domain, mail_domain);
}

}  // namespace

void read_upkeep(Section& top) {
  top.read_table("upkeep", read_node_upkeep);
  top.read_table("failure", read_failure);
  top.read_table("power", read_power);
  top.read_table("mail", read_mail);
}

}  // namespace allot::site
