"""The sizes of a site file, with those of the hosts' rules in it."""

import functools
import itertools
import string

from .table import Elsewhere, Refusing, Stated

stated = functools.partial(Stated, "reference/site-file.md")
NODE = '[[nodes]]\nnames = "{names}"\ncores = {cores}\nmemory = "1T"\n'
SMALL = NODE.format(names="n1", cores=1) + '[partitions.main]\nnodes = "all"\n'
NETWORK = '[network]\ncluster = "10.0.0.0/16"\nexception_ranges = "198.51.100.0/24"\n'
EXCEPTION = 'reason="r"\ncontact="c"\naddress="198.51.100.7"\nports=1\nprotocols="tcp"\nuntil=2099-01-01'
SERVICE = '[network.services.s]\naddress = "192.0.2.1"\n'
PROBLEM = 'cause = "It broke."\nremedy = "Mend it."\n'


def limit(where, more, says, **settings):
    """`more(amount)` is what the file has after SMALL."""

    def check(lab, amount):
        return lab.attempt("allot", "site", "check", lab.write("limit.toml", SMALL + more(amount), 0o644))

    return Refusing(where, check, says, **settings)


def each(line, count):
    """`line` with {} replaced by so many names, which are short enough for 200,000 to fit in a file."""
    names = ("".join(letters) for letters in itertools.product(string.ascii_lowercase, repeat=4))
    return "".join(line.replace("{}", name) for name in itertools.islice(names, count))


def listed(count, item='"{}"'):
    return f"[{each(item + ',', count)}]"


def node(lines="", names="m1", cores=1):
    return NODE.format(names=names, cores=cores) + lines


def chain(count, link):
    return "".join(link.format(this=n, before=n - 1) for n in range(2, count + 1))


def switches(count):
    return node(names=f"m[1-{count}]") + "".join(f'[switches.s{n}]\nnodes="m{n + 1}"\n' for n in range(count))


NODES = "each with 4,096 CPUs"
RULES = stated("Partitions, QOS, licences, reservations, variables", "1,000")
PEOPLE = stated("Accounts, members, users", "200,000")
RESERVATION = '[reservations.{}]\nnodes = "n1"\nusers = "ada"\noverlap = true\n'
TEXTS = "A name; a text; a variable"
TREES = "There may be 32 trees"
MISTAKES = "unit/site/mistakes_test.cpp"
SERVICES = Stated("admin/rules/network.md", "`services`, `exceptions`", "1,000")

LIMITS = {
    "file": limit(stated("| The file |", "4 MiB"), lambda n: "\n" * (n - len(SMALL)), "over 4 M"),
    "file written out": Elsewhere(stated("| The file |", "128 MiB"), MISTAKES, "the site is over 128 MB"),
    "nesting": limit(
        stated("Nesting of lists", "16"), lambda n: f"x = {'[' * n}{']' * n}", "16 deep", can_be_met=False
    ),
    "nodes": limit(stated(NODES, "100,000"), lambda n: node(names=f"m[2-{n}]"), "100000 nodes"),
    "CPUs": limit(stated(NODES, "4,096 CPUs"), lambda n: node(cores=n), "4096"),
    "GPUs": limit(stated(NODES, "64 GPUs"), lambda n: node(f"gpus = {{ a100 = {n} }}"), "64"),
    "features": limit(stated(NODES, "64 features"), lambda n: node(f"features = {listed(n)}"), "64"),
    "partitions": limit(RULES, lambda n: each('[partitions.p{}]\nnodes = "n1"\n', n - 1), "1000"),
    "QOS": limit(RULES, lambda n: "[qos.normal]\n" + each("[qos.{}]\n", n - 1), "1000"),
    "licences": limit(RULES, lambda n: each("[licences.{}]\ncount = 1\n", n), "1000"),
    "reservations": limit(RULES, lambda n: each(RESERVATION, n), "1000"),
    "variables": limit(RULES, lambda n: "[variables]\n" + each('V{} = "1"\n', n), "1000"),
    "accounts": limit(PEOPLE, lambda n: "[accounts]\n" + each("x{} = {  }\n", n), "200000"),
    "members": limit(PEOPLE, lambda n: f"[accounts.a]\nusers = {listed(n)}", "200000"),
    "users": limit(PEOPLE, lambda n: "[users]\n" + each("x{} = {  }\n", n), "200000"),
    "depth of accounts": limit(
        stated("Accounts, members, users", "32 deep"),
        lambda n: "[accounts.a1]\n" + chain(n, '[accounts.a{this}]\nparent = "a{before}"\n'),
        "32",
    ),
    "switches": limit(stated("| Switches |", "10,000"), switches, "10000"),
    "depth of switches": limit(
        stated("| Switches |", "8 deep"),
        lambda n: '[switches.s1]\nnodes = "n1"\n' + chain(n, '[switches.s{this}]\nswitches = "s{before}"\n'),
        "8",
    ),
    "problems": limit(
        stated("Known problems", "200"),
        lambda n: each('[problems.{}]\ntext = "broken {}"\n' + PROBLEM, n),
        "200",
    ),
    "texts of a problem": limit(
        stated("Known problems", "32 texts"), lambda n: f"[problems.p]\n{PROBLEM}text = {listed(n)}", "32"
    ),
    "words of a command": limit(
        stated("| A command |", "64 words"), lambda n: f"""[upkeep]\nprolog = {listed(n, '"/{}"')}""", "64"
    ),
    "bytes of a command": limit(
        stated("| A command |", "4,096 bytes"), lambda n: f'[upkeep]\nprolog = "{"/".ljust(n, "x")}"', "4096"
    ),
    "name in a site": limit(stated(TEXTS, "64 bytes"), lambda n: f"[qos.{'q' * n}]", "64"),
    "text": limit(stated(TEXTS, "1,024 bytes"), lambda n: f'description = "{"x" * n}"', "1024"),
    "variable": limit(
        stated(TEXTS, "64 KiB"), lambda n: f'[variables]\nV = "{"x" * (n - len("V"))}"', "65536|64 K"
    ),
    "findings": Elsewhere(stated("Findings that are shown", "200 errors"), MISTAKES, "OnlySoManyAreShown"),
    "file systems": limit(
        Stated("admin/rules/file-systems.md", "A site has", "up to 64"),
        lambda n: each('[file_systems.{}]\npath = "/{}"\n', n),
        "64",
    ),
    "description of a file system": limit(
        Stated("admin/rules/file-systems.md", "`description`", "200 bytes"),
        lambda n: f'[file_systems.f]\npath = "/f"\ndescription = "{"x" * n}"',
        "200",
    ),
    "exempt programs": limit(
        Stated("admin/rules/login-guard.md", "`exempt_programs`", "Up to 256"),
        lambda n: f"[login_guard]\nexempt_programs = {listed(n)}",
        "256",
    ),
    "records of the guard": Elsewhere(
        Stated("admin/rules/login-guard.md", "The record of each login node", "256 spells"),
        "unit/core/nodes/offences_test.cpp",
        "RecordsAreBounded",
    ),
    "module trees": limit(
        Stated("admin/rules/modules.md", TREES, "32 trees"),
        lambda n: each('[modules.trees.{}]\npath = "/{}"\n', n),
        "32",
    ),
    "folders of a tree": limit(
        Stated("admin/rules/modules.md", TREES, "16 folders"),
        lambda n: f"""[modules.trees.t]\nnodes = "n1"\npath = {listed(n, '"/{}"')}""",
        "16",
    ),
    "services": limit(
        SERVICES, lambda n: NETWORK + each('[network.services.{}]\naddress="192.0.2.1"\n', n), "1000"
    ),
    "exceptions": limit(
        SERVICES, lambda n: NETWORK + each(f"[network.exceptions.{{}}]\n{EXCEPTION}\n", n), "1000"
    ),
    "list of a service": limit(
        Stated("admin/rules/network.md", "A list has", "256 items"),
        lambda n: f"{NETWORK}{SERVICE}ports = {list(range(2, 2 * n + 1, 2))}",
        "256",
    ),
}
