"""Sets two reports of bench/measure side by side, and holds allot to its targets."""

from dataclasses import dataclass
from typing import Any, Iterable, Sequence

Report = dict[str, Any]
IDLE_LIMIT_MIB = 40


@dataclass(frozen=True)
class Line:
    title: str
    path: str  # of the figure within a report
    factor: int = 1  # by which allot must be better

    @property
    def is_rate(self) -> bool:
        return self.path.endswith("per_s")


LINES = (
    Line("Trivial jobs in an array", "array.per_s", 8),
    Line("Submission to start, idle", "start.idle.median_ms", 10),
    Line("Submission to start, back to back", "start.back_to_back.median_ms", 10),
    Line("srun true", "srun.median_ms"),
    Line("srun -N4 true", "wide.median_ms", 3),
    Line("sbatch --hold", "submit.median_ms"),
    Line("sbatch --hold, 99th percentile", "submit.p99_ms"),
    Line("sbatch --hold, four submitters", "parallel.per_s"),
    Line("Filling the queue", "queue.fill.per_s"),
    Line("squeue of the full queue", "queue.squeue.median_ms"),
    Line("squeue -j in the full queue", "queue.squeue_one.median_ms"),
    Line("sacct of the array", "sacct.median_ms"),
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


def memory_row(allot: Report, slurm: Report) -> Row:
    ours, theirs = (sum(each["rss"] for each in r["idle_memory_mib"].values()) for r in (allot, slurm))
    shown = (f"{ours:,.1f} MiB", f"{theirs:,.1f} MiB", f"{theirs / ours:.1f}x" if ours else "")
    return Row("Idle memory", *shown, f"< {IDLE_LIMIT_MIB} MiB", 0 < ours < IDLE_LIMIT_MIB)


def rows(allot: Report, slurm: Report) -> list[Row]:
    measured = [line for line in LINES if line.path.partition(".")[0] in allot]
    return [timing_row(line, allot, slurm) for line in measured] + [memory_row(allot, slurm)]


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
