"""`allot` is one file that needs none of its host's libraries, and still finds the users of its directory."""

import os
import shutil
import subprocess

import pytest

from harness import User
from harness.answers import answer
from harness.directory import private_directory
from harness.programs import prefix

pytestmark = pytest.mark.usefixtures("as_root", "without_sanitizers")


def test_it_runs_where_there_is_nothing_else(tmp_path):
    shutil.copy(prefix() / "bin/allot", tmp_path)
    (tmp_path / "job.log").write_text("./solve: line 3: 4711 Segmentation fault (core dumped) ./a.out\n")
    command = ["/usr/sbin/chroot", tmp_path, "/allot", "doctor", "--log=job.log", "--exit-code=139", "--json"]
    assert '"name": "segfault"' in subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_a_user_whom_only_a_module_of_nss_knows_has_a_name(make_cluster, tmp_path):
    """libnss-extrausers stands for LDAP."""
    if not os.path.isdir("/var/lib/extrausers"):
        pytest.skip("needs libnss-extrausers")
    (tmp_path / "users").mkdir(mode=0o755)
    (tmp_path / "users/passwd").write_text("remote:x:63001:63001::/:/bin/sh\n")
    (tmp_path / "nsswitch.conf").write_text("passwd: files extrausers\ngroup: files\n")
    with private_directory(tmp_path):
        for source, target in ("users", "/var/lib/extrausers"), ("nsswitch.conf", "/etc/nsswitch.conf"):
            subprocess.run(["mount", "--bind", tmp_path / source, target], check=True)
        cluster, user = make_cluster(), User(63001, 63001)
        job = cluster.sbatch("--hold", wrap="true", user=user)
        cluster.run("scancel", job, user=user)
        assert "cancelled by remote" in answer(cluster, "doctor", job, user=user)["findings"][0]["cause"]
