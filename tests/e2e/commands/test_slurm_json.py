"""--json of squeue, sacct, sinfo and scontrol: against Slurm's own, the text forms, and what clients read."""

import contextlib
import json
import re
from datetime import datetime, timezone
from pathlib import Path

import pytest
from harness import ALICE, BOB, Cluster, wait_for
from slurm_json.outline import kind, outline

DATA = Path(__file__).parent / "slurm_json"
RECORDING = json.loads((DATA / "recording.json").read_text())
UTC = {"TZ": "UTC"}
COMMANDS = [("squeue",), ("sacct",), ("sinfo",), ("scontrol", "show", "job")]

# The members whose values are not Slurm's. Their types are.
DIFFERENT = [
    # allot has no notion of these.
    r"association(_id|\.id)|jobs\[\]\.flags|accounting_storage|purge_completed\.time",
    r"(requested_)?frequency\.\w+|governor",
    r"steps\[\]\.(submit_line|tres\.per\.task)",
    # Slurm also lists energy, pages and virtual memory, and gives each partition the cluster's licences.
    r"(max|min|average|total)\[\]\.(id|name|type)|jobs\[\]\.tres\.allocated\[\]\.\w+|tres\.configured",
    # Slurm leaves these empty, or fills in a default.
    r"association\.(account|user)|comment\.job|state\.reason|nodes\.(addresses|hostnames)",
    r"number_cpus|tres\.allocation|max_nodes|preempt_mode",
    # As in the text forms, which are Slurm 22.05's.
    r"priority|state_reason|state_description|mail_type|address|port",
]


def without_repeats(pairs):
    assert len(dict(pairs)) == len(pairs), f"a key is repeated among {[key for key, _ in pairs]}"
    return dict(pairs)


def ask(cluster, *command, **options):
    result = cluster.run(*command, "--json", text=False, **options)
    assert result.stderr == b""
    return json.loads(result.stdout.decode(), object_pairs_hook=without_repeats)


def ids(cluster, *command):
    return sorted(job["job_id"] for job in ask(cluster, *command)["jobs"])


def table(cluster, *command):
    return [line.split("|") for line in cluster.out(*command, env=UTC).splitlines()]


def date(seconds, otherwise):
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%FT%T") if seconds else otherwise


def exit_text(code):
    return f"{code['return_code']['number']}:{code['signal']['id']['number']}"


@pytest.fixture(scope="module")
def played():
    """A cluster after scenario.sh. Tests leave it as it is."""
    with contextlib.closing(Cluster(site=DATA / "site.toml")) as cluster:
        cluster.start().run(DATA / "scenario.sh")
        yield cluster


@pytest.fixture(scope="module")
def outlines(played):
    files = played.work.glob("*.json")
    return {f"{file.stem} {path}": texts for file in files for path, texts in outline(file).items()}


# Against Slurm 26.05


def test_keys_and_types_are_slurms(outlines):
    def shape(members):
        return {path: {kind(text) for text in texts} for path, texts in members.items()}

    assert shape(outlines) == shape(RECORDING)


def test_values_are_slurms(as_root, outlines):
    different = re.compile(rf"\b({'|'.join(DIFFERENT)})$")
    compared = [path for path in RECORDING if not different.search(path)]
    assert {path: outlines[path] for path in compared} == {path: RECORDING[path] for path in compared}


# Against the text forms


def test_squeue_agrees_with_its_columns(played):
    jobs = ask(played, "squeue", "-t", "all")["jobs"]
    rows = [
        [str(job["job_id"]), job["name"], job["user_name"], job["job_state"][-1], job["state_reason"]]
        + [job["nodes"], *(str(job[key]["number"]) for key in ("node_count", "cpus"))]
        + [date(job["submit_time"]["number"], "N/A")]
        for job in jobs
    ]
    assert sorted(rows) == sorted(
        table(played, "squeue", "-h", "-t", "all", "-o", "%A|%j|%u|%T|%r|%N|%D|%C|%V")
    )
    times = [[date(jobs[0][key]["number"], "N/A") for key in ("start_time", "end_time")]]
    assert times == table(played, "squeue", "-h", "-j", jobs[0]["job_id"], "-o", "%S|%e")


def test_scontrol_has_the_records_of_squeue(played):
    assert ask(played, "scontrol", "show", "job", "1")["jobs"] == ask(played, "squeue", "-j", "1")["jobs"]
    assert (
        ids(played, "scontrol", "show", "job") == ids(played, "squeue", "-t", "all") == [1, 2, 3, 4, 5, 6, 7]
    )
    shown, listed = (
        ask(played, *words)["steps"] for words in [("scontrol", "show", "step"), ("squeue", "-s")]
    )
    for step in shown + listed:
        del step["time"]["running"]
    assert {step["id"]: step for step in shown} == {step["id"]: step for step in listed}


def test_sacct_agrees_with_its_columns(played):
    def row(name, state, record, start, end):
        time = record["time"]
        return [
            name,
            *state,
            exit_text(record["exit_code"]),
            date(start, ""),
            date(end, ""),
            str(time["elapsed"]),
        ]

    rows = []
    for job in ask(played, "sacct", "-j", "2,3")["jobs"]:
        rows.append(
            row(str(job["job_id"]), job["state"]["current"], job, job["time"]["start"], job["time"]["end"])
        )
        for step in job["steps"]:
            start, end = (step["time"][key]["number"] for key in ("start", "end"))
            rows.append(row(step["step"]["id"], step["state"], step, start, end))
    assert rows == table(played, "sacct", "-nPj", "2,3", "-o", "JobIDRaw,State,ExitCode,Start,End,ElapsedRaw")


def test_sacct_has_what_a_step_used(cluster):
    work = "data = b'a' * 30_000_000; sum(range(5_000_000)); open('file', 'wb').write(data)"
    cluster.run("srun", "/usr/bin/python3", "-c", work)
    cluster.wait_for_end(1)
    [step] = ask(cluster, "sacct", "-j", "1")["jobs"][0]["steps"]
    most = {tres["type"]: tres["count"] for tres in step["tres"]["requested"]["max"]}
    [[memory, cpu]] = table(cluster, "sacct", "-nPj", "1.0", "--noconvert", "-o", "MaxRSS,TotalCPU")
    assert -(-most["mem"] // 1024) * 1024 == int(memory) > 0
    total = step["time"]["total"]
    assert most["cpu"] == total["seconds"] * 1000 + total["microseconds"] // 1000 > 0
    assert cpu == f"00:{most['cpu'] / 1000:06.3f}"


def test_sinfo_has_a_record_for_each_line(played):
    def tally(counts):
        return "/".join(str(counts[key]) for key in ("allocated", "idle", "other", "total"))

    for options in [(), ("-N",), ("-p", "short"), ("-t", "drain"), ("-n", "n1")]:
        command = ("sinfo", "-o", "%R|%F|%C|%T", *options)
        groups = ask(played, *command)["sinfo"]
        rows = [[group["partition"]["name"], tally(group["nodes"]), tally(group["cpus"])] for group in groups]
        assert sorted(rows) == sorted(row[:3] for row in table(played, *command, "-h"))


def test_gpus(make_cluster):
    cluster = make_cluster(start=False).start_with_site(
        '[[nodes]]\nnames = "g1"\ncores = 8\nmemory = "8 GB"\ngpus = { a100 = 2, v100 = 1 }\n'
        '[partitions.main]\nnodes = "all"\n'
    )
    cluster.run("salloc", "--no-shell", "--gres=gpu:a100:2")
    [job] = ask(cluster, "squeue")["jobs"]
    assert (job["tres_per_node"], job["gres_detail"]) == ("gres/gpu:a100:2", ["gpu:a100:2(IDX:0-1)"])
    held = ask(cluster, "sacct")["jobs"][0]["tres"]["allocated"]
    listed = table(cluster, "sacctmgr", "-nP", "show", "tres")
    assert all([tres["type"], tres["name"], str(tres["id"])] in listed for tres in held)
    assert {tres["name"]: tres["count"] for tres in held if tres["type"] == "gres"} == {
        "gpu": 2,
        "gpu:a100": 2,
    }


def test_states_with_flags(cluster):
    job = cluster.sbatch(wrap="trap '' TERM; echo ready; until [ -e end ]; do sleep 0.05; done")
    cluster.wait_for_file(f"slurm-{job}.out")
    cluster.run("scancel", job)
    assert ask(cluster, "squeue")["jobs"][0]["job_state"] == ["CANCELLED", "COMPLETING"]
    cluster.write("end", "")

    again = cluster.sbatch(wrap="sleep 600")
    cluster.wait_for_state(again, "RUNNING")
    cluster.run("scontrol", "requeuehold", again)
    cluster.wait_for_state(again, "PENDING")
    runs = ask(cluster, "sacct", "-Dj", again)["jobs"]
    assert [run["state"]["current"] for run in runs] == [["PENDING", "REQUEUED"], ["PENDING"]]


# Clients


def torchx_replicas(cluster, job):
    """What torchx's describe() reads: each replica's role, state, host and CPUs in use."""
    replicas = []
    for record in ask(cluster, "squeue", "-j", job)["jobs"]:
        role = (record["name"].rpartition("-")[0], record["command"], record["current_working_directory"])
        state, resources = record["job_state"][0], record["job_resources"]
        if state == "PENDING":
            assert resources is None
            replicas.append((*role, state, record["nodes"] or record["scheduled_nodes"], None))
        else:
            for node in resources["nodes"]["allocation"]:
                assert node["memory"]["allocated"] == 2048
                replicas.append((*role, state, node["name"], node["cpus"]["used"]))
    return replicas


def test_torchx_follows_a_job(cluster):
    script = cluster.write("train.sh", "#!/bin/sh\nsrun -c3 sleep 600\n")
    job = cluster.sbatch("-H", "-J", "trainer-0", "-N2", "-c3", "--mem=2G", script)
    role = ("trainer", str(script), str(cluster.work))
    assert torchx_replicas(cluster, job) == [(*role, "PENDING", "", None)]
    cluster.run("scontrol", "release", job)
    running = [(*role, "RUNNING", "n1", 3), (*role, "RUNNING", "n2", 3)]
    wait_for(lambda: torchx_replicas(cluster, job) == running, "both replicas to run")
    cluster.run("scancel", job)
    cluster.wait_for_end(job)
    assert torchx_replicas(cluster, job) == []  # so it turns to sacct
    listed = ask(cluster, "sacct", "-S1970-01-01-00:00:01")["jobs"]
    assert [(record["job_id"], record["state"]["current"]) for record in listed] == [(job, ["CANCELLED"])]


def prrte_job(cluster, job):
    [record] = ask(cluster, "scontrol", "show", "job", job)["jobs"]
    return record


def prrte_slots(record):
    """The slots on each node, as PRRTE counts them."""
    nodes = record["job_resources"]["nodes"]
    assert list(nodes).index("count") < list(nodes).index("allocation")
    assert nodes["count"] == len(nodes["allocation"])
    slots = {}
    for node in nodes["allocation"]:
        cores = sum("ALLOCATED" in core["status"] for socket in node["sockets"] for core in socket["cores"])
        slots[node["name"]] = min(cores * (record["threads_per_core"]["number"] or 1), node["cpus"]["count"])
    return slots


def test_prrte_grows_an_allocation(make_cluster):
    cluster = make_cluster(site=DATA / "site.toml")
    cluster.run("salloc", "--no-shell", "-n6", "-t", "30", "--mem-per-cpu=500", "--threads-per-core=2")
    first = prrte_job(cluster, 1)
    assert prrte_slots(first) == {"n1": 6}

    texts = {
        "account": "account",
        "partition": "partition",
        "qos": "qos",
        "chdir": "current_working_directory",
    }
    numbers = {"mem-per-cpu": "memory_per_cpu", "mem": "memory_per_node", "time": "time_limit"}
    numbers["threads-per-core"] = "threads_per_core"
    alike = [f"--{option}={first[key]}" for option, key in texts.items() if first[key]]
    alike += [f"--{option}={first[key]['number']}" for option, key in numbers.items() if first[key]["set"]]
    cluster.run("salloc", "--no-shell", "--exclusive", "--nodes=2", *alike)
    second = prrte_job(cluster, 2)
    assert all(second[key] == first[key] for key in [*texts.values(), *numbers.values()])
    assert second["job_state"] == ["RUNNING"]
    assert second["end_time"]["number"] - second["start_time"]["number"] == 30 * 60
    assert prrte_slots(second) == {"n2": 16, "n3": 16}


# Filters and options


def test_filters(played):
    assert ids(played, "squeue") == [1, 4, 5, 6, 7]
    assert ids(played, "squeue", "-n", "held,later") == [4, 5]
    assert ids(played, "squeue", "-t", "F") == [2, 3]
    assert ids(played, "squeue", "-w", "n2") == [1]
    assert ids(played, "sacct", "--name=killed") == [3]
    [task] = ask(played, "squeue", "-j", "6_3")["jobs"]
    assert (task["array_task_id"]["number"], task["array_task_string"]) == (3, "")
    assert ids(played, "squeue", "--only-job-state", "-j", "2,6") == ["2", "6_0", "6_1", "6_2", "6_3", "6_4"]

    def names(*words, key="name"):
        return [record[key] for record in next(iter(ask(played, *words).values()))]

    assert (
        names("squeue", "-s", "1.0", key="id")
        == names("scontrol", "show", "step", "1.0", key="id")
        == ["1.0"]
    )
    assert names("sacct", "-Xj", "2", key="steps") == [[]]
    assert [step["step"]["id"] for step in names("sacct", "-j", "2.0", key="steps")[0]] == ["2.0"]
    assert names("scontrol", "show", "node", "n[2-9]") == ["n2", "n3"]
    assert names("scontrol", "show", "partition", "short") == ["short"]
    assert names("sacct", "-Bj", "1", key="script") == [(played.work / "job.sh").read_text()]


def test_a_long_list_of_waiting_tasks_is_whole(cluster):
    tasks = [n * n for n in range(2, 40)]
    cluster.sbatch("-H", f"--array={','.join(map(str, tasks))}%3", wrap="true")
    assert ask(cluster, "squeue")["jobs"][0]["array_task_string"] == f"{','.join(map(str, tasks))}%3"
    assert int(ask(cluster, "sacct", "-j", "1")["jobs"][0]["array"]["task"], 16) == sum(1 << n for n in tasks)


def test_what_is_not_there(played):
    assert (
        played.refusal("squeue", "--json", "-j", "999") == "slurm_load_jobs error: Invalid job id specified\n"
    )
    assert "Invalid job id" in played.refusal("scontrol", "--json", "show", "job", "x")
    assert ids(played, "sacct", "-j", "999") == []
    for entity in ["job", "step", "node", "partition", "reservation", "license"]:
        document = ask(played, "scontrol", "show", entity, "999")
        assert (document[entity + "s"], document["errors"]) == ([], [])


@pytest.mark.parametrize("command", COMMANDS)
def test_versions(played, command):
    assert played.out(*command, "--json=list") == "data_parser/v0.0.45"
    for version in ["v0.0.45", "data_parser/v0.0.45", "latest"]:
        typed = [command[0], f"--json={version}", *command[1:]]
        meta = json.loads(played.out(*typed))["meta"]
        assert (meta["plugin"]["data_parser"], meta["command"]) == ("data_parser/v0.0.45", typed)
        assert f"slurm {meta['slurm']['release']}" == played.out(command[0], "--version")
    assert "the only version is v0.0.45" in played.refusal(*command, "--json=v0.0.41")
    assert "--yaml is not supported" in played.refusal(*command, "--yaml")


@pytest.mark.parametrize("command", COMMANDS)
def test_no_cluster_is_an_error(make_cluster, command):
    assert "Unable to contact slurm controller" in make_cluster(start=False).refusal(*command, "--json")


@pytest.mark.parametrize(
    "command", ["scontrol show config", "scontrol ping", "scontrol release 4", "sinfo -T"]
)
def test_what_has_no_json_says_so(played, command):
    assert "has no JSON" in played.refusal(*command.split(), "--json")


def test_an_option_for_text_has_no_effect(played):
    assert ask(played, "squeue", "-j", "1", "-ho", "%i")["jobs"] == ask(played, "squeue", "-j", "1")["jobs"]
    terminal = played.terminal("squeue", "-o", "%i", "--json", env={"SQUEUE_SORT": "i"})
    assert terminal.wait() == 0
    assert re.findall("warning: (.*)", terminal.output) == ["--format has no effect with --json"]


def test_compact(played):
    compact = played.out("scontrol", "show", "partition", "--json", env={"SLURM_JSON": "compact"})
    assert compact == json.dumps(json.loads(compact), separators=(",", ":"))
    indented = played.out("scontrol", "show", "partition", "--json")
    assert indented == json.dumps(json.loads(indented), indent=2)


# What users bring


def test_any_name_gives_valid_json(cluster):
    name = b'"quoted" back\\slash\nline\ttab \x01\x1b[31m \xc3\xa9 \xff \xe2\x82'
    job = cluster.sbatch("-H", b"--job-name=" + name, b"--comment=" + name, wrap="true")
    for command in [("squeue", b"--name=" + name), ("sacct", "-j", job), ("scontrol", "show", "job")]:
        assert ask(cluster, *command)["jobs"][0]["name"] == name.decode(errors="replace")


def test_a_submit_line_and_a_script_are_their_owners(cluster):
    job = cluster.sbatch("-H", wrap="login --password hunter2", user=ALICE)
    for command in [("squeue",), ("sacct", "-j", job), ("scontrol", "show", "job")]:
        assert "hunter2" in ask(cluster, *command, user=ALICE)["jobs"][0]["submit_line"]
        seen = ask(cluster, *command, user=BOB)
        assert len(seen["jobs"]) == 1 and "hunter2" not in json.dumps(seen)
    assert "hunter2" not in cluster.refusal("sacct", "--json", "-Bj", job, user=BOB)


def test_output_is_not_held_in_memory(make_cluster, without_sanitizers):
    cluster = make_cluster(nodes=1, cpus=2048)  # each job's record names every core
    for _ in range(64):
        cluster.run("salloc", "--no-shell")
    limit_bytes = 8 << 20
    for command in [("squeue",), ("scontrol", "show", "job")]:
        text = cluster.out("prlimit", f"--data={limit_bytes}", *command, "--json")
        assert len(text) > 2 * limit_bytes and len(json.loads(text)["jobs"]) == 64


def test_a_list_that_breaks_off_is_valid_and_says_so(cluster):
    count = 600  # several replies, which together do not fit in a socket's buffer
    cluster.run("sh", "-c", f"for n in $(seq {count}); do sbatch -H --wrap '# {'x' * 4000}' || exit; done")
    listing = cluster.popen("scontrol", "show", "job", "--json")
    start = listing.stdout.read(1)
    cluster.kill()
    document = json.loads(start + listing.stdout.read())
    assert listing.wait() == 1 and 0 < len(document["jobs"]) < count
    assert "Unable to contact slurm controller" in document["errors"][0]["error"]
