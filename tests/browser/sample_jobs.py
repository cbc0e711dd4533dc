"""Jobs for the pages to show."""

STAY = "exec sleep 3000"
WHOLE_CLUSTER = ("-N2", "--ntasks-per-node=16")


def running(cluster, *options, wrap=STAY, **more):
    job = cluster.sbatch(*options, wrap=wrap, **more)
    cluster.wait_for_state(job, "RUNNING")
    return job


def ended(cluster, *options, wrap="true", **more):
    job = cluster.sbatch(*options, wrap=wrap, **more)
    cluster.wait_for_end(job)
    return job


def blocked(cluster, *options, **more):
    """A job that waits behind another, which has half of n1 for two hours. Gives both."""
    first = running(cluster, "-J", "first", "-w", "n1", "-c", 8, "-t", 120, **more)
    return first, cluster.sbatch("-J", "second", *WHOLE_CLUSTER, "-t", 60, *options, wrap=STAY, **more)
