"""Debian's two MPIs, and a program built with each: see ranks.c."""

import atexit
import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest


@functools.cache
def ranks_program(library):
    """The path of ranks.c as built with "openmpi" or "mpich". Skips the test if that is not installed."""
    compiler = shutil.which(f"mpicc.{library}")
    if not compiler:
        pytest.skip(f"needs mpicc.{library}")
    folder = Path(tempfile.mkdtemp(prefix="allot-ranks.", dir="/tmp"))
    atexit.register(shutil.rmtree, folder)
    folder.chmod(0o755)
    subprocess.run([compiler, "-o", folder / library, Path(__file__).with_name("ranks.c")], check=True)
    return folder / library


def mpi_environment(interface="lo"):
    """Keeps both MPIs to shared memory and one interface, and lets many ranks share few cores."""
    return {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,vader,tcp",
        "OMPI_MCA_osc": "sm",
        "OMPI_MCA_btl_tcp_if_include": interface,
        "OMPI_MCA_oob_tcp_if_include": interface,
        "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
        "OMPI_MCA_if_base_do_not_resolve": "1",
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "OMPI_MCA_hwloc_base_binding_policy": "none",
        "UCX_TLS": "self,sm",
        "HYDRA_IFACE": interface,
        "HWLOC_COMPONENTS": "-gl",
    }


def rank_lines(output):
    return sorted(line for line in output.splitlines() if line.startswith("rank "))


def expected_lines(near):
    """What the ranks print if rank i has near[i] ranks on its node."""
    total = sum(n * n for n in range(1, len(near) + 1))
    return sorted(f"rank {rank} of {len(near)} sum {total} near {count}" for rank, count in enumerate(near))
