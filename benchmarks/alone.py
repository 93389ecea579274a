"""Time one run in this process, with whichever checkout is first on the Python path."""

import json
import sys
import threading
import time
from itertools import pairwise
from pathlib import Path

from qgis.core import QgsProcessingFeedback

from scripts.headless import run_headless


class Watch(QgsProcessingFeedback):
    """Records when the run's own thread looked for Cancel."""

    def __init__(self):
        super().__init__()
        self.times = [time.perf_counter()]

    def isCanceled(self):
        if threading.current_thread() is threading.main_thread():
            self.times.append(time.perf_counter())
        return False


def main(processing):
    watch = Watch()
    processing.run(*json.loads(sys.argv[1]), feedback=watch)
    times = [*watch.times, time.perf_counter()]
    seconds, deaf = times[-1] - times[0], max(b - a for a, b in pairwise(times))
    # getrusage would count the parent's memory too.
    status = Path("/proc/self/status").read_text(encoding="ascii").splitlines()
    peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    print(json.dumps([seconds, peak / 1e6, deaf]))


if __name__ == "__main__":
    run_headless(main)
