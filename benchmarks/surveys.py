"""How long a survey takes to read, by the way its answers are written.

Run as ``python -m benchmarks.surveys [ROWS]``. The people are invented. Each time is the processor
time of the better of two runs of stage 1 that write only the rules, so nearly all of it is reading.
"""

import sys
import time

import numpy as np
import pandas as pd

from benchmarks.common import FOLDER, table
from scripts.headless import run_headless
from tests.support import run

ITEMS = ["price", "quiet", "access", "quality", "distance"]
WORDS = ["Not at all important", "Slightly important", "Neutral", "Important", "Very important"]
# What is written for no answer and for the ratings 1 to 5, and the parameters that it needs.
FORMS = {
    "0 and 1": (["", "0", "0", "0", "1", "1"], {}),
    "Ratings, 99 for none": (["99", *"12345"], {"MATTERS_FROM": 4}),
    "Words": (["", *WORDS], {}),
}


def survey_file(name, cells, rows):
    path = FOLDER / f"survey_{list(FORMS).index(name)}_{rows}.csv"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        random = np.random.default_rng(0)
        lon, lat = random.uniform((4.8, 52.3), (5.0, 52.4), (rows, 2)).round(6).T
        answers = {item: np.array(cells)[random.integers(6, size=rows)] for item in ITEMS}
        pd.DataFrame({"lon": lon, "lat": lat, **answers}).to_csv(path, index_label="id")
    return str(path)


def seconds(users, options):
    start = time.process_time()
    run(
        "completepreferences",
        "RULES",
        USERS=users,
        USER_ID="id",
        PREFERENCE_FIELDS=ITEMS,
        **options,
    )
    return time.process_time() - start


def main(_):
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    times = {
        name: min(seconds(survey_file(name, cells, rows), options) for _ in range(2))
        for name, (cells, options) in FORMS.items()
    }
    lines = [
        (name, f"{each:.1f}", f"{each / times['0 and 1']:.2f}") for name, each in times.items()
    ]
    table([f"{rows:,} rows of CSV", "Seconds", "Times that of 0 and 1"], lines)


if __name__ == "__main__":
    run_headless(main)
