"""The planning tools' peers, each in its best ordinary use. They attach points to vertices."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import pyproj
import shapely
from scipy.spatial import cKDTree

from benchmarks.common import FOLDER

OUT = FOLDER / "peer.gpkg"


def write(frame):
    OUT.unlink(missing_ok=True)
    pyogrio.write_dataframe(frame, OUT)


class Edges:
    """Roads in degrees as vertices and two-way edges, with x squeezed to true shapes."""

    def __init__(self, roads):
        lines = shapely.get_parts(roads.to_crs(4326).geometry.values)
        xy, line = shapely.get_coordinates(lines, return_index=True)
        node, unique = pd.factorize(xy[:, 0] + 1j * xy[:, 1])
        pairs = np.flatnonzero((line[1:] == line[:-1]) & (node[1:] != node[:-1]))
        self.metres = pyproj.Geod(ellps="WGS84").inv(*xy[pairs].T, *xy[pairs + 1].T)[2]
        self.tail, self.head = node[pairs], node[pairs + 1]
        self.squeeze = np.cos(np.radians(xy[0, 1]))
        self.x, self.y = unique.real * self.squeeze, unique.imag

    def nodes_at(self, *layers):
        tree = cKDTree(np.column_stack([self.x, self.y]))
        return [
            tree.query(shapely.get_coordinates(each.geometry.values) * (self.squeeze, 1))[1]
            for each in layers
        ]


def routingkit_matrix(roads, origins, places):
    """Return the metres from each origin to each place."""
    import routingkit_cch as kit  # noqa: PLC0415 - may be missing

    edges = Edges(roads)
    tail, head = np.r_[edges.tail, edges.head].tolist(), np.r_[edges.head, edges.tail].tolist()
    order = kit.compute_order_inertial(len(edges.x), tail, head, edges.y.tolist(), edges.x.tolist())
    millimetres = np.rint(np.tile(edges.metres, 2) * 1000).astype(int).tolist()
    metric = kit.CCHMetric(kit.CCH(order, tail, head, False), millimetres)
    starts, ends = edges.nodes_at(origins, places)
    query = kit.CCHOneToMany(metric, ends.tolist())
    return np.array([query.distances_from(start) for start in starts.tolist()], dtype=float) / 1000


def routingkit_table(roads, origins, places):
    cost = routingkit_matrix(roads, origins, places)
    ids = np.repeat(origins.index, len(places)), np.tile(places.index, len(origins))
    return pd.DataFrame({"origin_id": ids[0], "poi_id": ids[1], "cost": cost.ravel()})


def pandarm_reach(roads, origins, places, limit):
    """Return the origins with the number of places within the limit."""
    import pandarm  # noqa: PLC0415 - may be missing

    edges = Edges(roads)
    columns = map(pd.Series, (edges.x, edges.y, edges.tail, edges.head))
    network = pandarm.Network(*columns, pd.DataFrame({"metres": edges.metres}))
    homes, pois = edges.nodes_at(origins, places)
    network.set(pd.Series(pois))
    found = network.aggregate(limit, func="count", decay="flat").to_numpy()[homes]
    return gpd.GeoDataFrame({"reach": found}, geometry=origins.geometry.values)


def whitebox_bands(roads, places, breaks, mode):
    """Write bands as ``polygons`` or ``edges``, from files that are already projected."""
    import whitebox_workflows  # noqa: PLC0415 - may be missing

    OUT.unlink(missing_ok=True)
    whitebox_workflows.WbEnvironment().vector.network_analysis.network_service_area(
        input=roads,
        origins=places,
        max_cost=float(breaks[-1]),
        ring_costs=",".join(map(str, breaks)),
        output_mode=mode,
        output=str(OUT),
    )


def spopt_median(cost, count):
    """Return the least total cost on a plain matrix, with a demand of 1 in each row."""
    import pulp  # noqa: PLC0415 - may be missing
    from spopt.locate import PMedian  # noqa: PLC0415

    model = PMedian.from_cost_matrix(cost, np.ones(len(cost)), p_facilities=count)
    return model.solve(pulp.PULP_CBC_CMD(msg=False), results=False).problem.objective.value()


def pysal_scores(matrix, people, supply, limit, sigma=None):
    """Return each origin's two-step score from a table of origin_id, poi_id and cost."""
    from access import fca, weights  # noqa: PLC0415 - may be missing

    return fca.two_stage_fca(
        people.to_frame("demand"),
        supply.to_frame("supply"),
        matrix,
        limit,
        demand_index=True,
        cost_origin="origin_id",
        cost_dest="poi_id",
        weight_fn=sigma and weights.gaussian(sigma),
    ).reindex(people.index, fill_value=0)
