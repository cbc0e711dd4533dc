"""The manual pages, as the build makes them and as `man` shows them."""

import re
import shutil
import subprocess

import pytest

from harness.manuals import SHARE, all_commands, options_of, output_of, page_of, text_of
from harness.programs import BUILD, ROOT

PAGES = sorted((SHARE / "man/man1").glob("*.1"))


def has_word(text, word):
    return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text) is not None


def test_every_command_has_a_page_with_every_option_of_its_help():
    assert {page_of(*words) for words in all_commands()} == set(PAGES)
    for words in all_commands():
        listed = text_of(page_of(*words)).partition(" OPTIONS ")[2]
        assert options_of(*words), words
        assert [option for option in options_of(*words) if not has_word(listed, option)] == [], words


def test_mandoc_and_groff_find_no_fault():
    assert output_of("mandoc", "-T", "lint", *PAGES) == ""
    for page in PAGES:
        assert "SYNOPSIS" in output_of("man", "--warnings=w", "-l", page, MANWIDTH="80")


def test_no_mark_of_the_prose_is_left_and_every_reference_leads_to_a_page():
    for page in PAGES:
        assert not re.search(r"[`{}]| :: ", text_of(page)), page.name
        assert set(re.findall(r"([a-z-]+)\(1\)", text_of(page))) <= {each.stem for each in PAGES}, page.name


def test_an_option_has_its_variable_and_says_if_it_does_nothing():
    sbatch = text_of(page_of("sbatch"))
    assert re.search(r"-p, --partition=NAMES (?:(?!--).)* Variable: SBATCH_PARTITION\.", sbatch)
    assert re.search(r"have no effect[^.]* --contiguous,", sbatch)
    assert re.search(r"not supported[^.]* --container,", sbatch)
    squeue = text_of(page_of("squeue"))
    assert "Also spelt --users. Variable: SQUEUE_USERS." in squeue
    assert re.search(r"have no effect[^.]* --verbose \(-v\)", squeue)


@pytest.mark.parametrize("command", ["sacct", "sstat", "sshare"])
def test_every_field_is_in_the_page(command):
    fields = output_of(command, "--helpformat").split()
    listed = text_of(page_of(command)).partition(" FIELDS A field")[2]
    assert len(fields) > 10
    assert [field for field in fields if not has_word(listed, field)] == []


def test_kassel_8_man_squeue_explains_the_reasons_that_squeue_gives(make_cluster, tmp_path):
    cluster = make_cluster(site=ROOT / "examples/sites/kassel.toml")
    held = cluster.sbatch("--hold", wrap="true")
    cluster.sbatch(f"--dependency=afterok:{held}", wrap="true")
    cluster.sbatch("--begin=now+1hour", wrap="true")
    reasons = cluster.out("squeue", "-h", "-o", "%r").split()
    assert sorted(reasons) == ["BeginTime", "Dependency", "JobHeldUser"]

    output_of("cmake", "--install", BUILD, "--prefix", tmp_path, "--component", "manuals")
    (tmp_path / "bin").mkdir()
    path = f"{tmp_path}/bin:/usr/bin:/bin"
    assert output_of("man", "-w", "squeue", PATH=path) == f"{tmp_path}/share/man/man1/squeue.1\n"
    codes = output_of("man", "squeue", PATH=path).partition("\nREASON CODES\n")[2]
    for reason in [*reasons, "Resources", "Priority", "QOSMaxCpuPerUserLimit"]:
        assert re.search(rf"^ +{reason}\b.*\n +\w", codes, re.M), reason
    assert "scontrol release ID lets it start" in " ".join(codes.split())
    assert (tmp_path / "share/bash-completion/completions/squeue").is_file()
    assert (tmp_path / "share/zsh/site-functions/_allot").is_file()


def make_pages(prose, out, command):
    program = BUILD / "src/allot-manual"
    return subprocess.run([program, prose, out, "2020-01-31", command], capture_output=True, text=True)


@pytest.mark.parametrize(
    "line, complaint",
    [(": --start ::", "there is no option --gone"), (": ReasonList ::", "the table has no --gone")],
)
def test_prose_about_what_the_code_lacks_fails_the_build(tmp_path, line, complaint):
    prose = shutil.copytree(ROOT / "src/cli/manual/pages", tmp_path / "pages")
    (prose / "squeue.txt").write_text((prose / "squeue.txt").read_text().replace(line, ": --gone ::"))
    made = make_pages(prose, tmp_path, "squeue")
    assert made.returncode == 1 and f"squeue.txt: {complaint}" in made.stderr


def test_a_command_with_no_prose_gets_a_page_from_its_table(tmp_path):
    assert make_pages(tmp_path, tmp_path, "allot").returncode == 0
    assert "--cancel-jobs Cancel every job first." in text_of(tmp_path / "allot-down.1")
    assert output_of("mandoc", "-T", "lint", *tmp_path.glob("*.1")) == ""
