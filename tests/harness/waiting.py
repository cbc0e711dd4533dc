"""Tests wait for conditions, never for a fixed time."""

import os
import time

# Only a failing test waits this long, so it is generous enough for a busy machine.
PATIENCE_S = float(os.environ.get("ALLOT_TEST_PATIENCE_S", "60"))


def wait_for(condition, what="the condition", timeout=PATIENCE_S):
    """Calls `condition` until it gives something true, and returns that.

    `what` words the failure. It may be a function, to report how things stood at the end.
    """
    deadline = time.monotonic() + timeout
    pause = 0.005
    while True:
        if result := condition():
            return result
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout:g} s in vain for {what() if callable(what) else what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
