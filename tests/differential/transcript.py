"""Plays a file of cases against a cluster, and reads, writes and compares what they print."""

import re
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
CASE_TIMEOUT_S = 180
NEEDS_ROOT_STATUS = 77
ADVICE_MARK = "[advice may follow]\n"

# Dates outside 2020-2079 can only have been typed by a case, so they are compared.
INSTANT = re.compile(r"20[2-7]\d-\d\d-\d\dT\d\d:\d\d:\d\d")


def case_files():
    return sorted((HERE / "cases").glob("*.sh"))


def case_names(file):
    names = re.findall(r"^case_(\w+)\(\)", file.read_text(), re.MULTILINE)
    assert len(names) == len(set(names)), f"{file} uses a name twice"
    return names


def recording_of(file):
    return HERE / "recorded" / f"{file.stem}.txt"


def slurm_conf_of(file):
    """The shared settings, less those whose keys the file's own NAME.conf sets, and then its own."""

    def key(line):
        return line.partition("=")[0].lower()

    conf = file.with_suffix(".conf")
    own = conf.read_text().splitlines() if conf.exists() else []
    replaced = {key(line) for line in own}
    shared = [line for line in (HERE / "slurm.conf").read_text().splitlines() if key(line) not in replaced]
    return "".join(f"{line}\n" for line in shared + own)


def play(file, environment):
    """Runs the cases in order, and gives the text of each by name. Stops at one that needs root in vain."""
    answers = {}
    for name in case_names(file):
        # The name's length is the same everywhere, since it decides the padding of columns.
        with tempfile.TemporaryDirectory(prefix="allot-case.", dir="/tmp", ignore_cleanup_errors=True) as top:
            text = _play_case(file, name, Path(top), environment)
        if text is None:
            break
        answers[name] = text
    return answers


def _play_case(file, name, top, environment):
    work = top / "work"
    work.mkdir()
    work.chmod(0o1777)
    top.chmod(0o755)
    (top / "masks").touch()
    # Files and not pipes, which a case's background processes would keep open.
    with open(top / "stdout", "wb") as stdout, open(top / "stderr", "wb") as stderr:
        status = subprocess.run(
            ["timeout", "--kill-after=5", str(CASE_TIMEOUT_S), "bash", "-c"]
            + [
                'CASE_FILES=$1; source "$2"; source "$3"; "case_$4"',
                "case",
                top,
                HERE / "library.sh",
                file,
                name,
            ],
            env=environment | {"HOME": str(work)},
            cwd=work,
            umask=0o022,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        ).returncode
    if status == NEEDS_ROOT_STATUS:
        return None
    text = _masked(top, "stdout")
    if text and not text.endswith("\n"):
        text += "[no newline]\n"
    text += "".join(f"! {line}\n" for line in _masked(top, "stderr").splitlines())
    return text + (f"[case exit {status}]\n" if status else "")


def _masked(top, stream):
    sed = ["sed", "-E", "-f", top / "masks", top / stream]
    text = subprocess.run(sed, env={"LC_ALL": "C"}, stdout=subprocess.PIPE, check=True).stdout
    text = text.decode(errors="backslashreplace").replace("\r", "\\r").replace("\0", "\\0")
    return INSTANT.sub("YYYY-MM-DDThh:mm:ss", text).replace(str(top), "/tmp/allot-case.XXXXXXXX")


def save(file, answers):
    recording_of(file).parent.mkdir(exist_ok=True)
    recording_of(file).write_text("".join(f"#### {name}\n{text}" for name, text in answers.items()))


def load(file):
    path = recording_of(file)
    pieces = re.split(r"^#### (\w+)\n", path.read_text() if path.exists() else "", flags=re.MULTILINE)
    return dict(zip(pieces[1::2], pieces[2::2]))


def depends_on_identity(recorded):
    return re.search(r"\broot\b|\bby 0\b", recorded) is not None


def without_advice(ours, recorded):
    """`ours`, less the lines that follow Slurm's own errors in each command marked as `refused`."""
    parts = ours.split(ADVICE_MARK)
    for index, slurms in enumerate(recorded.split(ADVICE_MARK)[:-1][: len(parts) - 1]):
        errors, slurms_errors = _final_errors(parts[index]), _final_errors(slurms)
        if slurms_errors and errors.startswith(slurms_errors):
            parts[index] = parts[index].removesuffix(errors) + slurms_errors
    return ADVICE_MARK.join(parts)


def _final_errors(text):
    return re.search(r"(?:^! .*\n)*\Z", text, re.MULTILINE).group()
