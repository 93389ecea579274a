"""The sizes past which a run is refused."""

from .errors import LimitError

ITEMS = 16
K = 1_000
POOL = 100
USERS = 2_000_000
PLACES = 5_000_000
SEGMENTS = 30_000_000
LINKS = 10_000_000  # searches take memory by the link, not by the segment
ROWS = 10_000_000
ROUTE_VERTICES = 100_000_000
GRADES = 1_000
MIN_EPSILON = 0.001
MAX_EPSILON = 1_000_000.0


def check(count: int, limit: int, what: str, way_out: str) -> None:
    """Refuse a job that has more of something than the limit allows."""
    if count > limit:
        raise LimitError(f"{count:,} {what} are more than the limit of {limit:,}. {way_out}")
