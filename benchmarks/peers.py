"""The peers, each in its best ordinary use, from input files to a written GeoPackage."""

import os
import shutil
import subprocess
import time

import geopandas as gpd
import numpy as np
import pandas as pd
import pyproj
import shapely
from qgis.analysis import (
    QgsGraphAnalyzer,
    QgsGraphBuilder,
    QgsNetworkDistanceStrategy,
    QgsVectorLayerDirector,
)
from qgis.core import QgsFeatureRequest

from benchmarks.common import FOLDER
from tests.support import opened


def read(source):
    path, _, layer = source.partition("|layername=")
    return gpd.read_file(path, layer=layer or None, columns=[], fid_as_index=True, use_arrow=True)


def pandarm_nearest(inputs, k, reach):
    """Return each origin's costs, and the nodes that the places and origins were snapped to."""
    import pandarm  # noqa: PLC0415 - may be missing

    roads = read(inputs["ROADS"]).to_crs(4326)
    xy, line = shapely.get_coordinates(shapely.get_parts(roads.geometry.values), return_index=True)
    node, unique = pd.factorize(xy[:, 0] + 1j * xy[:, 1])
    pairs = np.flatnonzero((line[1:] == line[:-1]) & (node[1:] != node[:-1]))
    length = pyproj.Geod(ellps="WGS84").inv(*xy[pairs].T, *xy[pairs + 1].T)[2]
    squeeze = np.cos(np.radians(xy[0, 1]))  # so that its KD-tree sees true shapes
    network = pandarm.Network(
        pd.Series(unique.real * squeeze),
        pd.Series(unique.imag),
        pd.Series(node[pairs]),
        pd.Series(node[pairs + 1]),
        pd.DataFrame({"metres": length}),
    )
    places, origins = read(inputs["POIS"]).geometry, read(inputs["ORIGINS"]).geometry
    network.set_pois(
        category="places", maxdist=reach, maxitems=k, x_col=places.x * squeeze, y_col=places.y
    )
    at = network.get_node_ids(origins.x * squeeze, origins.y)
    found = (
        network.nearest_pois(reach, "places", num_pois=k, include_poi_ids=True).loc[at].to_numpy()
    )
    cost, place = found[:, :k].astype(float), found[:, k:].astype(float)
    row, rank = np.nonzero(np.isfinite(place))
    columns = {
        "origin_id": origins.index[row],
        "rank": rank + 1,
        "poi_id": place[row, rank].astype(int),
        "cost": cost[row, rank],
    }
    (FOLDER / "peer.gpkg").unlink(missing_ok=True)
    gpd.GeoDataFrame(columns, geometry=places.loc[columns["poi_id"]].values).to_file(
        FOLDER / "peer.gpkg", use_arrow=True
    )
    return cost, lambda: [
        unique[nodes.to_numpy()]
        for nodes in (network.get_node_ids(places.x * squeeze, places.y), at)
    ]


def qgis_nearest(inputs, k, sample):
    """Return the seconds for the graph, those for each of a sample of origins, and their costs."""
    start = time.perf_counter()
    roads, places, origins = (opened(inputs[name]) for name in ("ROADS", "POIS", "ORIGINS"))
    director = QgsVectorLayerDirector(
        roads, -1, "", "", "", QgsVectorLayerDirector.Direction.DirectionBoth
    )
    director.addStrategy(QgsNetworkDistanceStrategy())
    builder = QgsGraphBuilder(roads.crs(), True, 0, "EPSG:7030")
    request = QgsFeatureRequest().setDestinationCrs(roads.crs(), roads.transformContext())
    points = [
        f.geometry().asPoint() for layer in (places, origins) for f in layer.getFeatures(request)
    ]
    tied = director.makeGraph(builder, points)
    graph = builder.takeGraph()
    vertices = [graph.findVertex(point) for point in tied[: places.featureCount() + sample]]
    built = time.perf_counter()
    costs = [
        np.sort(np.array(QgsGraphAnalyzer.dijkstra(graph, origin, 0)[1])[vertices[:-sample]])[:k]
        for origin in vertices[-sample:]
    ]
    return built - start, (time.perf_counter() - built) / sample, np.array(costs)


def projected_files(inputs, *names):
    """Save layers in the roads' UTM zone, for the peers that measure on a plane."""
    crs, paths = read(inputs["ROADS"]).estimate_utm_crs(), []
    for name in names:
        paths.append(FOLDER / f"projected_{name.lower()}.gpkg")
        read(inputs[name]).to_crs(crs).reset_index(drop=True).to_file(paths[-1])
    return crs, [str(path) for path in paths]


def whitebox_nearest(roads, places, origins):
    """Write the route to each origin's one nearest place, which is all that it offers."""
    import whitebox_workflows  # noqa: PLC0415 - may be missing

    (FOLDER / "peer.gpkg").unlink(missing_ok=True)
    whitebox_workflows.WbEnvironment().vector.network_analysis.closest_facility_network(
        input=roads, incidents=origins, facilities=places, output=str(FOLDER / "peer.gpkg")
    )
    return FOLDER / "peer.gpkg"


def cityseer_nearest(roads, places, origins, reach):
    """Write the distance to the nearest place from the street beside each origin."""
    os.environ["CITYSEER_QUIET_MODE"] = "1"
    from cityseer.network import CityNetwork  # noqa: PLC0415 - may be missing

    network = CityNetwork.from_geopandas(read(roads))
    network.compute_accessibilities(
        read(places).assign(kind="place"),
        landuse_column_label="kind",
        accessibility_keys=["place"],
        distances=[round(reach)],
    )
    streets = network.to_geopandas()
    [column] = [name for name in streets if "nearest" in name]
    found = read(origins).sjoin_nearest(streets[[column, streets.geometry.name]])
    (FOLDER / "peer.gpkg").unlink(missing_ok=True)
    found[[column, "geometry"]].reset_index(drop=True).to_file(FOLDER / "peer.gpkg", use_arrow=True)
    return found[column].to_numpy()


def grass_voronoi(inputs):
    """Return a call that runs GRASS, if it is there. It gets its layers already projected."""
    if shutil.which("grass") is None:
        return None
    places, (crs, _) = read(inputs["POIS"]), projected_files(inputs, "ROADS", "POIS")
    script = f"""
        v.in.ogr -t input=projected_roads.gpkg output=roads
        v.in.ogr -t input=projected_pois.gpkg output=places
        v.net -s input=roads points=places output=net operation=connect threshold=100
        v.net.alloc input=net output=cells center_cats=1-{len(places)}
        v.out.ogr --overwrite input=cells type=line output=peer.gpkg format=GPKG
    """
    # GRASS is the system's, so it must not see this environment's GDAL and PROJ.
    environment = {"PATH": os.defpath, "HOME": str(FOLDER), "LANG": "C.UTF-8"}

    def call():
        (FOLDER / "peer.gpkg").unlink(missing_ok=True)
        command = [
            shutil.which("grass"),
            "--tmp-location",
            f"EPSG:{crs.to_epsg()}",
            "--exec",
            "sh",
            "-ec",
            script,
        ]
        subprocess.run(command, cwd=FOLDER, env=environment, capture_output=True, check=True)

    return call


def grass_lengths():
    cells = gpd.read_file(FOLDER / "peer.gpkg", on_invalid="ignore")
    return cells.length.groupby(cells["cat"]).sum().to_dict()
