"""What tests of allot's answers share."""

import json


def answer(shell, *words, **options):
    """What `allot WORDS --json` says."""
    return json.loads(shell.run("allot", *words, "--json", **options).stdout)


def ended(shell, *options, wrap=None, **more):
    """Submits a job, and returns its id once it has ended."""
    job = shell.sbatch(*options, wrap=wrap, **more)
    shell.wait_for_end(job)
    return job


def python(code):
    """A command that runs it. The code has no double quotes."""
    return f'exec /usr/bin/python3 -c "{code}"'


def hold(mib, then="import time; time.sleep(1.5)"):
    return python(f"held = b'x' * ({mib} << 20)\n{then}")


# 8 MiB more, four times a second, until it is killed.
LEAK = python("import time\nkept = []\nwhile True:\n kept.append(b'x' * (8 << 20)); time.sleep(0.25)")
