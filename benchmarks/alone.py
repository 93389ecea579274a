"""Time one run in this process, with whichever checkout is first on the Python path."""

import json
import sys
import time
from pathlib import Path

from scripts.headless import run_headless


def main(processing):
    start = time.perf_counter()
    processing.run(*json.loads(sys.argv[1]))
    seconds = time.perf_counter() - start
    # getrusage would count the parent's memory too.
    status = Path("/proc/self/status").read_text(encoding="ascii").splitlines()
    peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    print(json.dumps([seconds, peak / 1e6]))


run_headless(main)
