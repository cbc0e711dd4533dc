"""The manual pages of the build, and what each command's --help lists."""

import functools
import re
import subprocess

from .programs import BUILD, base_environment, prefix

SHARE = BUILD / "share"


def output_of(*command, **variables):
    """Of a command that asks no cluster. It must succeed, and say nothing on stderr."""
    done = subprocess.run(command, env=base_environment() | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), command
    return done.stdout


@functools.cache
def help_of(*words):
    return output_of(*words, "--help")


def subcommands_of(*words):
    return re.findall(r"^  ([a-z]+) ", help_of(*words).partition("\nSubcommands:\n")[2], re.M)


def options_of(*words):
    """The long ones that begin a line of the help or stand in its lists, but not those in its sentences."""
    lines = re.findall(r"^ +(?:-\w, ?)?--\w.*", help_of(*words), re.M)
    return {option for line in lines for option in re.findall(r"--[\w-]+", line.strip().split("  ")[0])}


def all_commands():
    """The words of each, as in ("squeue",) and ("allot", "site", "check")."""
    commands = [(program.name,) for program in sorted((prefix() / "bin").iterdir())]
    for words in commands:  # which grows meanwhile
        commands += [(*words, name) for name in subcommands_of(*words)]
    return commands


def page_of(*words):
    return SHARE / "man/man1" / f"{'-'.join(words[:2])}.1"


@functools.cache
def text_of(page):
    """As a reader sees it, but on one line."""
    return " ".join(re.sub(".\b", "", output_of("mandoc", "-T", "ascii", "-O", "width=1000", page)).split())
