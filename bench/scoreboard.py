"""Sets two reports of bench/measure side by side, and holds allot to its targets."""

from dataclasses import dataclass
from typing import Any, Iterable, Sequence

Report = dict[str, Any]
IDLE_LIMIT_MIB = 40
IDLE_LIMIT_PERCENT = 0.05  # of a core; `top` shows less as 0.0
LEAST_PERCENT_OF_BARE = 30
MEMORY_FACTOR = 5


@dataclass(frozen=True)
class Line:
    title: str
    path: str  # of the figure within a report
    factor: int = 1  # by which allot must be better

    @property
    def is_rate(self) -> bool:
        return self.path.endswith("per_s")


LINES = (
    Line("Trivial jobs in an array", "array.per_s", 15),
    Line("Submission to start, idle", "start.idle.median_ms", 25),
    Line("Submission to start, back to back", "start.back_to_back.median_ms", 25),
    Line("srun true", "srun.median_ms", 5),
    Line("srun -N4 true", "wide.median_ms", 3),
    Line("sbatch --hold", "submit.median_ms", 2),
    Line("sbatch --hold, 99th percentile", "submit.p99_ms"),
    Line("sbatch --hold, four submitters", "parallel.per_s", 3),
    Line("Filling the queue", "queue.fill.per_s"),
    Line("squeue of the full queue", "queue.squeue.median_ms", 5),
    Line("squeue -j in the full queue", "queue.squeue_one.median_ms"),
    Line("sacct of the array", "sacct.median_ms", 15),
)


@dataclass(frozen=True)
class Row:
    title: str
    allot: str
    slurm: str
    ratio: str
    target: str
    met: bool


def figure(report: Report, path: str) -> float | None:
    """Nothing if the workload failed."""
    *groups, key = path.split(".")
    if "error" in report[groups[0]]:
        return None
    for group in groups:
        report = report[group]
    return float(report[key])


def timing_row(line: Line, allot: Report, slurm: Report) -> Row:
    ours, theirs = figure(allot, line.path), figure(slurm, line.path)
    unit = "/s" if line.is_rate else "ms"
    shown = ["failed" if value is None else f"{value:,.1f} {unit}" for value in (ours, theirs)]
    target = f"{line.factor}x" if line.factor > 1 else "faster"
    if not ours or not theirs:
        return Row(line.title, shown[0], shown[1], "", target, met=False)
    ratio = ours / theirs if line.is_rate else theirs / ours
    return Row(line.title, shown[0], shown[1], f"{ratio:.1f}x", target, ratio > 1 and ratio >= line.factor)


def share_of_bare_row(allot: Report, slurm: Report) -> Row:
    """Both by the higher of the two runs' rates, since a disturbance can only have lowered one."""
    bare = max(figure(report, "floor.per_s") or 0 for report in (allot, slurm))
    ours, theirs = (100 * (figure(r, "array.per_s") or 0) / bare if bare else 0 for r in (allot, slurm))
    shown = (f"{ours:.1f}%", f"{theirs:.1f}%", "", f"{LEAST_PERCENT_OF_BARE}%")
    return Row("Trivial jobs, of bare sh -c true", *shown, ours >= LEAST_PERCENT_OF_BARE)


def resident_mib(programs: Report) -> float:
    return float(sum(each["rss"] for each in programs.values()))


def memory_cells(ours: float, theirs: float) -> tuple[str, str, str]:
    return f"{ours:,.1f} MiB", f"{theirs:,.1f} MiB", f"{theirs / ours:.1f}x" if ours else ""


def full_memory_row(allot: Report, slurm: Report) -> Row:
    ours, theirs = (resident_mib(report["queue"].get("memory_mib", {})) for report in (allot, slurm))
    met = 0 < ours * MEMORY_FACTOR <= theirs
    return Row("Memory with the full queue", *memory_cells(ours, theirs), f"{MEMORY_FACTOR}x", met)


def idle_memory_row(allot: Report, slurm: Report) -> Row:
    ours, theirs = (resident_mib(report["idle_memory_mib"]) for report in (allot, slurm))
    return Row(
        "Idle memory", *memory_cells(ours, theirs), f"< {IDLE_LIMIT_MIB} MiB", 0 < ours < IDLE_LIMIT_MIB
    )


def idle_cpu_row(allot: Report, slurm: Report) -> Row:
    ours, theirs = (figure(report, "idle.percent_of_core") for report in (allot, slurm))
    shown = ["failed" if value is None else f"{value:.3f}%" for value in (ours, theirs)]
    met = ours is not None and ours < IDLE_LIMIT_PERCENT
    return Row("Idle CPU, of one core", shown[0], shown[1], "", f"< {IDLE_LIMIT_PERCENT}%", met)


# With the workloads that each needs.
OTHER_ROWS = (
    (share_of_bare_row, {"floor", "array"}),
    (full_memory_row, {"queue"}),
    (idle_memory_row, {"idle_memory_mib"}),
    (idle_cpu_row, {"idle"}),
)


def rows(allot: Report, slurm: Report) -> list[Row]:
    timed = [timing_row(line, allot, slurm) for line in LINES if line.path.partition(".")[0] in allot]
    return timed + [row(allot, slurm) for row, needed in OTHER_ROWS if needed <= allot.keys()]


def table(rows: Iterable[Row]) -> str:
    cells = [("Workload", "allot", "Slurm", "Better by", "Target", "Met")]
    cells += [(r.title, r.allot, r.slurm, r.ratio, r.target, "yes" if r.met else "NO") for r in rows]
    return aligned(cells)


def aligned(cells: Sequence[Sequence[str]]) -> str:
    """A table in Markdown, which also reads well on a terminal."""
    first, *others = (max(map(len, column)) for column in zip(*cells))
    lines = [[title.ljust(first), *map(str.rjust, rest, others)] for title, *rest in cells]
    lines.insert(1, ["-" * first, *(":".rjust(width, "-") for width in others)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
