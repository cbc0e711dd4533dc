"""Tab in the real bash and the real zsh, on a terminal."""

import json
import re
import signal
import socket
import socketserver
import threading

import pytest

from harness import ALICE, Cluster
from harness.manuals import SHARE, all_commands, options_of

SITE = """
name = "lab"
[[nodes]]
names = "alpha,beta"
cores = 4
memory = "8 GB"
features = ["skylake", "infiniband"]
[partitions.main]
nodes = "all"
default = true
[partitions.short]
nodes = "all"
"""
# This release gives out no such names, so a relay puts them into its answers.
ODD_ACCOUNTS = ["odd$(touch made)", "tick`touch made`", "semi;touch made", "star*", "bang!!"]

# In each, Ctrl-T shows the line and clears it.
START = {
    "bash": r"""
        PS1='ready> '
        bind -x '"\C-t": printf "<<%s>>\n" "$READLINE_LINE"; READLINE_LINE='
        """,
    "zsh": r"""
        PS1='ready> '
        show() { zle -I; print -r -- "<<$BUFFER>>"; BUFFER= }
        zle -N show
        bindkey -e
        bindkey '^T' show
        """,
}
INSTALLED = {
    "bash": f"XDG_DATA_DIRS={SHARE}; source /usr/share/bash-completion/bash_completion",
    "zsh": f"fpath=({SHARE}/zsh/site-functions $fpath); autoload -U compinit; compinit -u -D",
}
PRINTED = {
    "bash": "source <(allot completion bash)",
    "zsh": "autoload -U compinit; compinit -u -D; source <(allot completion zsh)",
}


class Prompt:
    def __init__(self, cluster, shell, setup=INSTALLED, **variables):
        start = cluster.write(".zshrc" if shell == "zsh" else ".bashrc", START[shell] + setup[shell] + "\n")
        command = ("zsh", "-d", "-i") if shell == "zsh" else ("bash", "--rcfile", start, "-i")
        self.shell = shell
        self.terminal = cluster.terminal(*command, columns=200, rows=200, env={"TERM": "vt100"} | variables)
        self.terminal.expect("ready> ")
        self.shown = ""

    def tab(self, typed, keys="\t"):
        """The line after those keys. `shown` has all that the terminal showed meanwhile."""
        before = len(self.terminal.output)
        self.terminal.send(f"{typed}{keys}\x14")
        self.terminal.expect(">>\n")
        self.terminal.expect("ready> ")
        self.shown = self.terminal.output[before:]
        return re.findall("<<(.*)>>", self.shown)[-1]

    def read(self, word):
        """What a command gets for that word."""
        self.terminal.send(f"printf '%s%s]]\\n' '[[' {word}\n")
        self.terminal.expect("]]\n")
        self.terminal.expect("ready> ")
        return re.findall(r"\[\[(.*)\]\]\n", self.terminal.output)[-1]

    def listing(self, typed):
        self.tab(typed, "\x04" if self.shell == "zsh" else "\x1b?")
        return self.shown


def tame(name):
    return re.sub(r"\W", "_", name)


@pytest.fixture(scope="module")
def lab():
    cluster = Cluster()
    try:
        cluster.start_with_site(SITE)
        cluster.sbatch("--hold", "-J", "$(touch made)\x1b[31m%F{red}", wrap="true")
        for account in ["physics", *map(tame, ODD_ACCOUNTS)]:
            cluster.run("sacctmgr", "-i", "add", "account", account)
        cluster.run("sacctmgr", "-i", "add", "qos", "urgent")
        cluster.run(
            *"scontrol create Reservation=course Start=now+1day Duration=1 Nodes=ALL Users=root".split()
        )
        cluster.write("train model.sh", "")
        cluster.write("results.txt", "")
        (cluster.work / "results").mkdir()
        yield cluster
    finally:
        cluster.close()


@pytest.fixture(scope="module")
def relay(lab):
    """A socket that answers as the lab does, but with the odd names. It suits short messages only."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.socket(socket.AF_UNIX) as daemon:
                daemon.connect(str(lab.socket))
                daemon.sendall(self.request.recv(1 << 16))
                answer = daemon.recv(1 << 16)
            for name in ODD_ACCOUNTS:
                answer = answer.replace(tame(name).encode(), name.encode())
            self.request.sendall(answer)

    with socketserver.UnixStreamServer(str(lab.folder / "relay.sock"), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield server.server_address
        server.shutdown()


@pytest.fixture(scope="module", params=["bash", "zsh"])
def prompt(lab, request):
    return Prompt(lab, request.param)


@pytest.fixture(scope="module", params=["bash", "zsh"])
def relayed_prompt(lab, relay, request):
    return Prompt(lab, request.param, ALLOT_SOCKET=relay)


@pytest.mark.parametrize(
    "typed, added",
    [
        # Options and subcommands
        ("sbatch --parti", "tion="),
        ("sbatch --pars", "able "),
        ("sbatch --contig", "uous "),
        ("allot sim", "ulate "),
        ("allot guard li", "ft "),
        ("allot export slurm --contr", "oller "),
        ("allot check --cpus-per-t", "ask "),
        ("scontrol -o sh", "ow "),
        ("scontrol show top", "ology "),
        ("scontrol update JobId=1 TimeL", "imit="),
        ("sacctmgr modify qos urgent set UsageF", "actor="),
        ("sreport cluster Acc", "ountUtilizationByUser "),
        # Fixed values
        ("sbatch --mail-type=BEGIN,REQ", "UEUE "),
        ("sbatch --open-mode ap", "pend "),
        ("sbatch -d afterno", "tok:"),
        ("squeue -t RUNNING,PEND", "ING "),
        ("sinfo --states=mi", "xed "),
        ("sacct -o JobID,ExitC", "ode "),
        ("scancel -s KI", "LL "),
        ("scontrol update NodeName=alpha State=UND", "RAIN "),
        ("allot simulate --policy easy,pre", "dictive "),
        # The cluster's names
        ("sbatch -p sh", "ort "),
        ("sbatch -psh", "ort "),
        ("sbatch --part=main,sh", "ort "),
        ("srun -l -w al", "pha "),
        ("salloc -A ph", "ysics "),
        ("sbatch --qos=ur", "gent "),
        ("sbatch --reservation co", "urse "),
        ("sbatch -C 'skylake&inf", "iniband' "),
        ("sbatch --dependency=afterok:", "1 "),
        ("scancel ", "1 "),
        ("allot why ", "1 "),
        ("scontrol show node be", "ta "),
        ("scontrol update JobId=1 Partition=sh", "ort "),
        # The shell's
        ("sbatch -p main tra", "in\\ model.sh "),
        ("sbatch --output=results.t", "xt "),
        ("sbatch --chdir res", "ults/"),
        ("squeue > results.t", "xt "),
        ("srun -n 2 sha256s", "um "),
        ("allot up -- sha256s", "um "),
        ("squeue --user=nobody,roo", "t "),
        # Nothing fits
        ("sbatch job.sh --parti", ""),
        ("sbatch --time tra", ""),
        ("squeue -p $MINE,sh", ""),
    ],
)
def test_tab(prompt, typed, added):
    assert prompt.tab(typed) == typed + added


def test_letter_case_is_put_right(prompt):
    assert prompt.tab("squeue --states=pend") == "squeue --states=PENDING "


def test_several_choices_are_listed(prompt):
    assert re.search(r"main\s+short", prompt.listing("sinfo -p "))


@pytest.mark.parametrize("account", ODD_ACCOUNTS)
def test_a_name_from_the_cluster_stays_text(lab, relayed_prompt, account):
    as_read = relayed_prompt.read
    line = relayed_prompt.tab(f"squeue --account=physics,{account[:3]}")
    assert as_read(line.removeprefix("squeue ")) == f"--account=physics,{account}"
    for quote in "'\"":
        typed = f"squeue -A {quote}{account[:3]}"
        line = relayed_prompt.tab(typed)
        assert line == typed or as_read(line.removeprefix("squeue -A ")) == account
    assert not (lab.work / "made").exists()


def test_what_is_typed_is_not_run_and_a_job_name_is_only_shown(lab, prompt):
    prompt.tab("sbatch -J $(touch made) -p sh")
    prompt.tab("squeue -u '$(touch made)")
    shown = prompt.listing("scancel ")
    assert not (lab.work / "made").exists()
    assert "\x1b[31m" not in shown
    assert prompt.shell == "bash" or "PENDING $(touch made)?[31m%F{red}" in shown


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_the_printed_script_works_with_no_cluster(make_cluster, shell):
    prompt = Prompt(make_cluster(start=False), shell, PRINTED)
    assert prompt.tab("allot doc") == "allot doctor "
    assert prompt.tab("allot why ") == "allot why "
    assert "error" not in prompt.shown.lower()


def candidates(cluster, line, **options):
    return cluster.run("allot", "complete", "bash", "=:", input=line, **options).stdout.splitlines()[3:]


def test_a_cluster_that_does_not_answer_is_left_out(cluster):
    assert candidates(cluster, "sbatch -p ") == ["main"]
    cluster.daemon.send_signal(signal.SIGSTOP)
    try:
        # Well short of the minute for which other commands wait.
        assert candidates(cluster, "sbatch -p ", timeout=30) == []
        assert candidates(cluster, "sbatch --parti") == ["--partition="]
    finally:
        cluster.daemon.send_signal(signal.SIGCONT)


def test_only_ones_own_jobs_are_offered_and_ended_ones_where_they_suit(as_root, cluster):
    ended = cluster.sbatch(wrap="true", user=ALICE)
    cluster.wait_for_end(ended)
    array = cluster.sbatch("--hold", "--array=1-9", wrap="true", user=ALICE)
    cluster.sbatch("--hold", wrap="true")
    assert candidates(cluster, "scancel ", user=ALICE) == [str(array)]
    assert candidates(cluster, "seff ", user=ALICE) == [str(ended), str(array)]


def test_every_option_of_every_help_is_completed(lab):
    for words in all_commands():
        line = " ".join(words) + " "
        offered = {each.rstrip("=") for each in candidates(lab, line + "--")}
        for option in options_of(*words) - offered:
            assert option in [each.rstrip("=") for each in candidates(lab, line + option)], words


def test_bad_requests_are_refused(lab):
    assert "choose bash or zsh" in lab.run("allot", "completion", "fish", check=False).stderr
    assert lab.run("allot", "complete", "zsh", input="x" * 70_000, check=False).returncode == 1
    assert json.loads(lab.out("allot", "completion", "zsh", "--json"))["script"].startswith(
        "#compdef allot\n"
    )
