"""A command on a terminal of its own, as if a person had typed it."""

import fcntl
import os
import select
import struct
import termios

from .waiting import PATIENCE_S, wait_for


class Terminal:
    """`output` is all that has been shown so far, with plain newlines."""

    def __init__(self, popen, rows=24, columns=80):
        """`popen` starts the command, given more arguments for subprocess.Popen."""
        self._shown = b""
        self._matched = 0
        self._master, slave = os.openpty()
        self.resize(rows, columns)
        try:
            self.process = popen(
                stdin=slave,
                stdout=slave,
                stderr=slave,
                preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            )
        finally:
            os.close(slave)

    @property
    def output(self):
        self._drain()
        return self._shown.decode(errors="replace").replace("\r\n", "\n")

    def send(self, keys):
        """Types `keys`. Ctrl-C is "\\x03"."""
        os.write(self._master, keys.encode())

    def resize(self, rows, columns):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def settings(self):
        return termios.tcgetattr(self._master)

    def expect(self, text, timeout=PATIENCE_S):
        """Waits until `text` is shown after what the previous call matched."""
        wait_for(
            lambda: text in self.output[self._matched :], lambda: f"{text!r} in {self.output!r}", timeout
        )
        self._matched = self.output.index(text, self._matched) + len(text)

    def wait(self, timeout=PATIENCE_S):
        """Waits for the command to end, and returns its exit status."""

        def ended():
            self._drain()
            return self.process.poll() is not None

        wait_for(ended, lambda: f"the command to end, after {self.output!r}", timeout)
        return self.process.returncode

    def hang_up(self):
        if self._master is not None:
            self._drain()
            os.close(self._master)
            self._master = None

    def _drain(self):
        while self._master is not None and select.select([self._master], [], [], 0)[0]:
            try:
                data = os.read(self._master, 1 << 16)
            except OSError:  # EIO: nobody has the other side open any more
                return
            if not data:
                return
            self._shown += data
