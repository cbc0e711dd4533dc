"""The example sites' rules, for clusters that have other nodes."""

import re

from .programs import ROOT


def tables_of(site, *names):
    """The text of those top-level tables of an example, with the tables within them."""
    parts = re.split(r"^(?=\[)", (ROOT / f"examples/sites/{site}.toml").read_text(), flags=re.M)
    found = [part for part in parts if re.match(rf"\[({'|'.join(names)})[\].]", part)]
    assert len(found) >= len(names)
    return "".join(found)
