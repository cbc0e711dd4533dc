// The scripts through which Slurm runs the site's commands, and sets its variables.
#include <fmt/core.h>

#include "base/text/shell.h"
#include "base/text/strings.h"
#include "slurm/export/write/files.h"

namespace allot::slurm::exporting {
namespace {

// Slurm gives these scripts no PATH.
constexpr std::string_view kSetPath =
    "export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\n";

constexpr std::string_view kHealthCheck =
    R"sh(# Drains this node for as long as the check fails. Leaves alone a node that is out for another reason.
reason=$(sinfo -h -N -n "$SLURMD_NODENAME" -o %E | head -n 1)
if said=$(timeout 50 {} 2>&1); then
  case $reason in "health check: "*) scontrol update NodeName="$SLURMD_NODENAME" State=RESUME ;; esac
elif [ "$reason" = none ]; then
  scontrol update NodeName="$SLURMD_NODENAME" State=DRAIN Reason="health check: $(printf '%s\n' "$said" | tail -n 1)"
fi
)sh";

constexpr std::string_view kMail =
    R"sh(# Slurm gives this: -s SUBJECT ADDRESSES. Users choose both, so neither may add a line.
header() {{ printf '%s: %s' "$1" "$2" | tr '\r\n' '  '; echo; }}
{{
{}  header To "$3"
  header Subject "$2"
  echo
}} | {} -i -t
)sh";

std::string shell_words(const SiteCommand& command) {
  std::vector<std::string> words;
  for (const std::string& word : command) words.push_back(shell_word(word));
  return join(words, " ");
}

// Returns its path.
std::string add_script(Programs& programs, const char* name, const std::string& body) {
  programs.scripts.push_back({name, "#!/bin/sh\n" + body, true});
  return fmt::format("{}/{}", kConfFolder, name);
}

std::string path_for(Programs& programs, const char* name, const SiteCommand& command) {
  if (command.empty()) return "";
  // A path that needs no quotes in a shell needs none in slurm.conf, and is no pattern there.
  if (shell_words(command) == command.front()) return command.front();
  return add_script(programs, name, fmt::format("{}exec {} \"$@\"\n", kSetPath, shell_words(command)));
}

std::string variables_script(const std::vector<std::string>& variables) {
  std::string body = "# Slurm sets what this prints. A job's own value of a variable is kept.\n";
  for (const std::string& each : variables) {
    body += fmt::format("[ \"${{{}+set}}\" ] || printf '%s\\n' {}\n", cut(each, '=').first,
                        shell_word("export " + each));
  }
  return body;
}

std::string mail_program(Programs& programs, const MailPolicy& mail) {
  if (!mail.enabled) return "/bin/true";
  if (mail.sendmail.empty() && mail.from.empty()) return "";
  const std::string from = mail.from.empty() ? "" : fmt::format("  header From {}\n", shell_word(mail.from));
  const std::string sendmail = mail.sendmail.empty() ? "sendmail" : shell_words(mail.sendmail);
  return add_script(programs, "mail.sh", std::string(kSetPath) + fmt::format(kMail, from, sendmail));
}

}  // namespace

Programs programs_of(const Site& site) {
  Programs programs;
  programs.prolog = path_for(programs, "prolog.sh", site.upkeep.prolog);
  programs.epilog = path_for(programs, "epilog.sh", site.upkeep.epilog);
  programs.reboot = path_for(programs, "reboot.sh", site.upkeep.reboot);
  programs.power_off = path_for(programs, "power-off.sh", site.power.off);
  programs.power_on = path_for(programs, "power-on.sh", site.power.on);
  programs.mail = mail_program(programs, site.mail);
  if (const SiteCommand& check = site.upkeep.health_check; !check.empty()) {
    programs.health_check = add_script(programs, "health-check.sh",
                                       std::string(kSetPath) + fmt::format(kHealthCheck, shell_words(check)));
  }
  if (!site.variables.empty())
    programs.task_prolog = add_script(programs, "task-prolog.sh", variables_script(site.variables));
  return programs;
}

}  // namespace allot::slurm::exporting
