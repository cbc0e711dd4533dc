"""A sendmail that keeps each message in a file."""

import email
import email.policy

from ..waiting import wait_for


class Mailbox:
    def __init__(self, folder):
        self.folder = folder / "mail"
        self.folder.mkdir()
        self.sendmail = self.folder / "sendmail"
        self.sendmail.write_text(
            f'#!/bin/sh\ncd {self.folder} && [ "$*" = "-i -t" ] && cat >"new.$$" && mv "new.$$" "sent.$$"\n'
        )
        self.sendmail.chmod(0o755)

    def all(self):
        return [
            email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
            for path in self.folder.glob("sent.*")
        ]

    def wait_for(self, words):
        """The one message with these words in its subject."""
        wait_for(lambda: any(words in each["Subject"] for each in self.all()), f"a mail on {words!r}")
        (message,) = [each for each in self.all() if words in each["Subject"]]
        return message
