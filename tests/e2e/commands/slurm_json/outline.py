"""A JSON document as the values that each of its members takes, without what varies from run to run."""

import json
import re

# Clocks, measurements, random ids, and the names of the machine and the release.
VARYING = re.compile(
    r"(_time|_at|last_\w+|time\.(running|elapsed|start|end|eligible|submission|planned)|reason\.time"
    r"|seconds|(max|min|average|total)\[\]\.count|actual_frequency|load\..*|free\..*|cpu_load|free_mem"
    r"|sluid|srun\..*|allocating_node|architecture|operating_system|version.*|release)$"
)


def leaf(value):
    """As JSON. One of Slurm's numbers is `#unset`, `#infinite`, or `#` and its value."""
    if not isinstance(value, dict):
        return json.dumps(value)
    assert [type(value["set"]), type(value["infinite"])] == [bool, bool]
    return "#" + (
        "infinite" if value["infinite"] else json.dumps(value["number"]) if value["set"] else "unset"
    )


def kind(text):
    """The type of a leaf, which stands for it where it varies."""
    if text.startswith("<"):
        return text
    return "<number>" if text.startswith("#") else f"<{type(json.loads(text)).__name__}>"


def leaves(value, path=""):
    if isinstance(value, dict) and set(value) != {"set", "infinite", "number"}:
        for key, member in value.items():
            yield from leaves(member, f"{path}.{key}".lstrip("."))
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        yield path, "<list>"
        for element in value:
            yield from leaves(element, path + "[]")
    else:
        yield path, kind(leaf(value)) if VARYING.search(path) else leaf(value)


def outline(file):
    """{"jobs[].name": ['"a"', '"b"'], ...} for a file of scenario.sh, whose folder is called WORK."""
    document = json.loads(file.read_text().replace("\\/", "/").replace(str(file.parent), "WORK"))
    if file.stem != "no_jobs":  # all documents end alike, but for Slurm's remarks on its own placeholders
        document |= {"meta": None, "warnings": None}
    found = {}
    for path, text in leaves(document):
        found.setdefault(path, set()).add(text)
    return {path: sorted(texts) for path, texts in found.items()}
