"""OSRM with its own profiles, from the `osrm-bindings` package."""

import shutil
import subprocess
import tempfile
import weakref
from pathlib import Path

import numpy as np
import osrm

PACKAGE = Path(osrm.__file__).parent
PROFILES = {"walk": "foot", "bike": "bicycle", "car": "car"}
# A stock profile, with some changes.
VARIANT = """
local stock = dofile([[{path}]])
local stock_setup = stock.setup
stock.setup = function()
  local profile = stock_setup()
  {changes}
  return profile
end
return stock
"""
LEAST_DISTANCE = "profile.properties.weight_name = 'distance'"
NO_PUSHING = "bike_push_handler = function() end"
NO_BANS = "profile.properties.use_turn_restrictions = false"


class Router:
    """One profile, extracted and contracted."""

    def __init__(self, pbf, mode, *changes):
        folder = Path(tempfile.mkdtemp())
        weakref.finalize(self, shutil.rmtree, folder)
        profile = PACKAGE / f"share/profiles/{PROFILES[mode]}.lua"
        if changes:
            shutil.copytree(profile.parent / "lib", folder / "lib")
            (folder / "variant.lua").write_text(
                VARIANT.format(path=profile, changes="\n".join(changes))
            )
            profile = folder / "variant.lua"
        shutil.copy(pbf, folder / "city.osm.pbf")
        for command in (["extract", "-p", profile, "city.osm.pbf"], ["contract", "city.osrm"]):
            program = PACKAGE / f"bin/osrm-{command[0]}"
            subprocess.run([program, *command[1:]], cwd=folder, check=True, capture_output=True)
        self.engine = osrm.OSRM(storage_config=str(folder / "city.osrm"), use_shared_memory=False)

    def table(self, origins, places):
        """Return (origins, places) metres and minutes, infinite where there is no route."""
        answer = self.raw_table(origins, places)
        metres, seconds = (
            np.nan_to_num(np.array([list(row) for row in answer[name]], float), nan=np.inf)
            for name in ("distances", "durations")
        )
        return metres, seconds / 60

    def route(self, origin, place):
        """Return the vertices of the route between two points."""
        answer = self.engine.Route(
            osrm.RouteParameters(
                coordinates=[tuple(map(float, point)) for point in (origin, place)],
                geometries="geojson",
                overview="full",
            )
        )
        return np.array([list(each) for each in answer["routes"][0]["geometry"]["coordinates"]])

    def moves(self, points):
        """Return the metres from each point to where OSRM starts a trip among them all."""
        return np.array(
            [each["distance"] for each in self.raw_table(points, points[:20])["sources"]]
        )

    def raw_table(self, origins, places):
        """Return OSRM's own answer, with no time spent on converting it."""
        count = len(origins)
        return self.engine.Table(
            osrm.TableParameters(
                coordinates=[tuple(map(float, point)) for point in (*origins, *places)],
                sources=list(range(count)),
                destinations=list(range(count, count + len(places))),
                annotations=["distance", "duration"],
            )
        )
