"""pipkq:preparenetwork: the roads as one mode sees them."""

from __future__ import annotations

from dataclasses import replace

from ..inputs import roads
from ..inputs.closures import BARRIERS, TURNS
from ..outputs.prepared_roads import PREPARED_COLUMNS, dropped_table, prepared_table, turns_table
from ..parsing.roads.profiles import PROFILES, Mode
from ..parsing.roads.restrictions import Restriction, read_restrictions
from ..parsing.roads.tags import OSM_FILE
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import LayerOutput, Look, Maker, Results
from ..runs.parameters import Shape, Text
from ..runs.request import Request

ALL_FIELDS = replace(roads.ROADS, more_columns=lambda request: request.header(roads.ROADS).names)
TURNS_FILE = Text(
    "TURNS_FILE",
    "OpenStreetMap file with the turn restrictions",
    "The path of a .pbf or .osm file, if the roads do not come straight from it.",
    advanced=True,
)
OUTPUT = LayerOutput(
    "OUTPUT",
    "Prepared roads",
    "The lines that the mode may use. Any algorithm takes them as ROADS, and follows your edits to "
    "direction (FT, TF, B, or N for closed) and to the speeds.",
    shape=Shape.MULTILINE,
    columns=PREPARED_COLUMNS,
    style="prepared_roads",
    copies=roads.ROADS.id,
)
DROPPED = LayerOutput(
    "DROPPED",
    "Lines not used",
    "The other lines, each with the tag or rule that closes it.",
    shape=Shape.MULTILINE,
    columns="road_id, reason, then the roads' own fields",
    style="dropped_roads",
    copies=roads.ROADS.id,
    by_default=False,
)
TURNS_FOUND = LayerOutput(
    "TURNS_FOUND",
    "Turn restrictions found",
    "Those of an OpenStreetMap file that bind the mode, for TURNS. It needs pyosmium.",
    shape=Shape.LINE,
    columns="kind, rule, osm_id",
    style="turns",
    by_default=False,
)


def check(request: Request) -> None:
    """Refuse a built network, which no longer has the roads' rows."""
    if roads.ROADS.id in request.prepared:
        raise roads.ROADS.error("give the roads themselves, not a network built from them.")


def run(request: Request, progress: Progress) -> Results:
    """Judge each line, and check that the open ones make a network."""
    lines = roads.load_lines(request, progress.part(0, 0.5))
    network = roads.network_of(lines, request, progress.part(0.5, 1))
    given = [each.id for each in (TURNS, BARRIERS) if request.has(each)]
    for name in given + [roads.TOLERANCE.id] * (request[roads.TOLERANCE] > 0):
        progress.warn(f"{name} is not stored in OUTPUT. Give it again beside the prepared roads.")
    mode = network.words.mode
    makers: dict[str, Maker] = {
        # It comes first so that nothing is written if pyosmium is missing.
        TURNS_FOUND.id: lambda part: turns_table(_find_turns(request, mode, part), network.crs),
        OUTPUT.id: lambda _: prepared_table(lines, lines.shapes()),
        DROPPED.id: lambda _: dropped_table(lines),
    }
    return Results(makers, Look(cost=network.cost, facts={"manner": network.words.manner}))


def _find_turns(request: Request, mode: Mode, progress: Progress) -> list[Restriction]:
    path = request[TURNS_FILE] or request.header(roads.ROADS).path
    if not (request[TURNS_FILE] or OSM_FILE.fullmatch(path)) or mode not in PROFILES:
        progress.warn(
            "TURNS_FOUND is empty. It needs walk, bike or car as MODE, and an OpenStreetMap file "
            "as ROADS or TURNS_FILE."
        )
        return []
    turns = progress.await_call(lambda: read_restrictions(path, mode))
    for fault in dict.fromkeys(each.fault for each in turns if each.fault):
        ids = [str(each.osm_id) for each in turns if each.fault == fault]
        progress.warn(f"TURNS_FOUND: {len(ids):,} left out ({fault}): relations {', '.join(ids)}.")
    return turns


JOB = Job(
    id="preparenetwork",
    group="network",
    title="Prepare roads for a mode",
    tags="openstreetmap,osm,pbf,walk,bike,car,one-way,speed,turn restrictions,network",
    help=(
        "Writes the roads as walkers, cyclists or drivers see them: only the lines that they may "
        "use, each with its direction and speeds.",
        "The result is an ordinary layer. Look at it, correct it, and give it to any algorithm as "
        "its roads with the mode left automatic.",
    ),
    parameters=(ALL_FIELDS, *roads.PARAMETERS[1:], TURNS_FILE),
    outputs=(OUTPUT, TURNS_FOUND, DROPPED),
    check=check,
    run=run,
)
