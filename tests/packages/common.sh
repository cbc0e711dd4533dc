# shellcheck shell=bash
# Sourced by each check, as root in its throw-away Debian. It makes the ordinary user alice.
set -euo pipefail
[[ $0 == /run/checks/* ]] || { echo "this changes the system; tests/packages/run gives it one of its own" >&2 && exit 2; }
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR
export DEBIAN_FRONTEND=noninteractive
useradd --create-home --shell /bin/bash alice

fail() { echo "FAILED: $*" >&2 && exit 1; }

# expect WHAT WANTED GOT
expect() {
  [[ $3 == "$2" ]] || fail "$1: wanted '$2', got '$3'"
  echo "ok: $1"
}

# as_alice LINE: as typed into her login shell.
as_alice() { runuser --login alice --command "set -e; $1"; }

# wait_for COMMAND...
wait_for() {
  local end=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < end)) || fail "gave up waiting for: $*"
    sleep 0.2
  done
}

apt_get() { apt-get -qq --no-install-recommends "$@" >/run/apt.log 2>&1 || fail "apt-get $*: $(</run/apt.log)"; }

is_installed() { [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# Prints "0 1", and any complaint of PMIx's.
# shellcheck disable=SC2034 # read by the checks
two_ranks='srun -n2 --mpi=pmix /run/pmix-rank 2>&1 | sort | xargs'
