"""Other elevator environments, where they are installed."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Figure, Timer


def figures(timer: Timer) -> Iterator[Figure]:
    for python in timer.peers:
        output = subprocess.check_output([python, "-I", Path(__file__).with_name("peer_rates.py")])
        for what, rate in json.loads(output.splitlines()[-1]).items():
            yield Figure(what, rate, "/s")
