# Written by `make generated` from the declarations in core/jobs. Do not edit.
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from geopandas import GeoDataFrame
from pandas import DataFrame
from pyproj import CRS

from ..core.errors import PipkqError as PipkqError
from ..core.inputs.roads import RoadNetwork as RoadNetwork
from .functions import to_networkx as to_networkx

class Result: ...

def network(
    roads: GeoDataFrame,
    *,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
) -> RoadNetwork: ...

class _Bestplaces(Result):
    output: GeoDataFrame
    unmatched: GeoDataFrame

def bestplaces(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    pois: DataFrame,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    higher_fields: str | Sequence[str] | None = None,
    lower_fields: str | Sequence[str] | None = None,
    value_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    clusters: GeoDataFrame,
    origins: DataFrame,
    origin_id: str | None = None,
    origin_x_field: str | None = None,
    origin_y_field: str | None = None,
    origin_xy_crs: str | int | CRS = 'EPSG:4326',
    poi_name: str | None = None,
    k: int = 10,
    pool: int = 5,
    relaxation: float = 0.1,
    max_cost: float | None = None,
    order: Literal['nearest', 'preference', 'best_match'] | int = 'best_match',
) -> _Bestplaces: ...

class _Exactquery(Result):
    voronoi: GeoDataFrame
    clusters: GeoDataFrame
    results: GeoDataFrame
    links: GeoDataFrame
    members: GeoDataFrame
    report: str
    voronoi_areas: GeoDataFrame
    cluster_areas: GeoDataFrame
    routes: GeoDataFrame
    unmatched: GeoDataFrame

def exactquery(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    pois: DataFrame,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    higher_fields: str | Sequence[str] | None = None,
    lower_fields: str | Sequence[str] | None = None,
    value_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    users: DataFrame,
    user_id: str | None = None,
    x_field: str | None = None,
    y_field: str | None = None,
    xy_crs: str | int | CRS = 'EPSG:4326',
    areas: GeoDataFrame | None = None,
    area_id: str | None = None,
    area_field: str | None = None,
    column_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    matters_from: float | None = None,
    key_field: str | None = None,
    answer_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    choices_field: str | None = None,
    blank_means: Literal['unknown', 'no'] | int = 'unknown',
    ranks: bool = False,
    scale_low: float | None = None,
    scale_high: float | None = None,
    weight_field: str | None = None,
    min_support: float = 0.05,
    min_confidence: float = 0.5,
    group_radius: float = 500.0,
    min_group_size: int = 1,
    centre: Literal['circle', 'mean'] | int = 'circle',
    poi_name: str | None = None,
    k: int = 10,
    pool: int = 5,
    relaxation: float = 0.1,
    max_cost: float | None = None,
    order: Literal['nearest', 'preference', 'best_match'] | int = 'best_match',
    title: str | None = None,
    credits: str | None = None,
) -> _Exactquery: ...

class _Meetingplace(Result):
    results: GeoDataFrame
    trips: DataFrame
    routes: GeoDataFrame
    unmatched: GeoDataFrame

def meetingplace(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    pois: DataFrame,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    poi_name: str | None = None,
    higher_fields: str | Sequence[str] | None = None,
    lower_fields: str | Sequence[str] | None = None,
    value_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    users: DataFrame,
    user_id: str | None = None,
    x_field: str | None = None,
    y_field: str | None = None,
    xy_crs: str | int | CRS = 'EPSG:4326',
    areas: GeoDataFrame | None = None,
    area_id: str | None = None,
    area_field: str | None = None,
    column_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    matters_from: float | None = None,
    key_field: str | None = None,
    answer_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    choices_field: str | None = None,
    blank_means: Literal['unknown', 'no'] | int = 'unknown',
    ranks: bool = False,
    scale_low: float | None = None,
    scale_high: float | None = None,
    weight_field: str | None = None,
    min_support: float = 0.05,
    min_confidence: float = 0.5,
    k: int = 10,
    goal: Literal['total', 'longest'] | int = 'total',
    pool: int = 5,
    relaxation: float = 0.1,
    max_cost: float | None = None,
) -> _Meetingplace: ...

class _Privatequery(Result):
    voronoi: GeoDataFrame
    clusters: GeoDataFrame
    results: GeoDataFrame
    links: GeoDataFrame
    report: str
    voronoi_areas: GeoDataFrame
    cluster_areas: GeoDataFrame
    routes: GeoDataFrame
    stand_ins: GeoDataFrame
    epsilon_total: float

def privatequery(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    pois: DataFrame,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    higher_fields: str | Sequence[str] | None = None,
    lower_fields: str | Sequence[str] | None = None,
    value_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    users: DataFrame,
    user_id: str | None = None,
    one_row_each: bool = False,
    x_field: str | None = None,
    y_field: str | None = None,
    xy_crs: str | int | CRS = 'EPSG:4326',
    areas: GeoDataFrame | None = None,
    area_id: str | None = None,
    area_field: str | None = None,
    column_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    matters_from: float | None = None,
    key_field: str | None = None,
    answer_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    choices_field: str | None = None,
    blank_means: Literal['unknown', 'no'] | int = 'unknown',
    ranks: bool = False,
    scale_low: float | None = None,
    scale_high: float | None = None,
    min_support: float = 0.05,
    min_confidence: float = 0.5,
    group_radius: float = 500.0,
    min_group_size: int = 1,
    poi_name: str | None = None,
    k: int = 10,
    pool: int = 5,
    relaxation: float = 0.1,
    max_cost: float | None = None,
    order: Literal['nearest', 'preference', 'best_match'] | int = 'best_match',
    epsilon: float = 1.0,
    dataset_name: str | None = None,
    budget_cap: float = 10.0,
    allocation: Literal['parallel', 'weighted', 'uniform', 'arithmetic', 'geometric'] | int = 'parallel',
    title: str | None = None,
    credits: str | None = None,
) -> _Privatequery: ...

class _Clusterusers(Result):
    clusters: GeoDataFrame
    members: GeoDataFrame
    cluster_areas: GeoDataFrame
    unmatched: GeoDataFrame

def clusterusers(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    users: GeoDataFrame,
    group_radius: float = 500.0,
    min_group_size: int = 1,
    centre: Literal['circle', 'mean'] | int = 'circle',
) -> _Clusterusers: ...

class _Completepreferences(Result):
    output: GeoDataFrame
    rules: DataFrame

def completepreferences(
    *,
    users: DataFrame,
    user_id: str | None = None,
    preference_fields: str | Sequence[str] | None = None,
    choices: str | None = None,
    x_field: str | None = None,
    y_field: str | None = None,
    xy_crs: str | int | CRS = 'EPSG:4326',
    areas: GeoDataFrame | None = None,
    area_id: str | None = None,
    area_field: str | None = None,
    column_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    matters_from: float | None = None,
    key_field: str | None = None,
    answer_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    choices_field: str | None = None,
    blank_means: Literal['unknown', 'no'] | int = 'unknown',
    ranks: bool = False,
    scale_low: float | None = None,
    scale_high: float | None = None,
    weight_field: str | None = None,
    min_support: float = 0.05,
    min_confidence: float = 0.5,
) -> _Completepreferences: ...

class _Selectplaces(Result):
    results: GeoDataFrame
    links: GeoDataFrame
    routes: GeoDataFrame

def selectplaces(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    pois: DataFrame,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    higher_fields: str | Sequence[str] | None = None,
    lower_fields: str | Sequence[str] | None = None,
    value_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    clusters: GeoDataFrame,
    poi_name: str | None = None,
    k: int = 10,
    pool: int = 5,
    relaxation: float = 0.1,
    max_cost: float | None = None,
    order: Literal['nearest', 'preference', 'best_match'] | int = 'best_match',
    title: str | None = None,
    credits: str | None = None,
) -> _Selectplaces: ...

class _Nearest(Result):
    output: GeoDataFrame
    routes: GeoDataFrame
    unmatched: GeoDataFrame

def nearest(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    pois: DataFrame,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    poi_name: str | None = None,
    origins: DataFrame,
    origin_id: str | None = None,
    origin_x_field: str | None = None,
    origin_y_field: str | None = None,
    origin_xy_crs: str | int | CRS = 'EPSG:4326',
    k: int = 10,
    max_cost: float | None = None,
    travel: Literal['to', 'from'] | int = 'to',
) -> _Nearest: ...

class _Preparenetwork(Result):
    output: GeoDataFrame
    turns_found: GeoDataFrame
    dropped: GeoDataFrame

def preparenetwork(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    turns_file: str | None = None,
) -> _Preparenetwork: ...

class _Voronoi(Result):
    voronoi: GeoDataFrame
    voronoi_areas: GeoDataFrame
    unmatched: GeoDataFrame

def voronoi(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    pois: DataFrame,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    max_cost: float | None = None,
    travel: Literal['to', 'from'] | int = 'to',
) -> _Voronoi: ...

class _Access(Result):
    output: GeoDataFrame
    places: GeoDataFrame
    unmatched: GeoDataFrame

def access(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    origins: DataFrame,
    origin_id: str | None = None,
    origin_x_field: str | None = None,
    origin_y_field: str | None = None,
    origin_xy_crs: str | int | CRS = 'EPSG:4326',
    weight_field: str | None = None,
    pois: DataFrame,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    supply_field: str | None = None,
    max_cost: float | None = None,
    decay: Literal['none', 'linear', 'gaussian', 'exponential'] | int = 'none',
    travel: Literal['to', 'from'] | int = 'to',
) -> _Access: ...

class _Choosesites(Result):
    sites: GeoDataFrame
    assigned: GeoDataFrame
    unmatched: GeoDataFrame
    report: str
    total_cost: float
    covered: float
    gap: float
    unreached: float

def choosesites(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    origins: DataFrame,
    origin_id: str | None = None,
    origin_x_field: str | None = None,
    origin_y_field: str | None = None,
    origin_xy_crs: str | int | CRS = 'EPSG:4326',
    weight_field: str | None = None,
    count: int = 1,
    goal: Literal['least_total_cost', 'most_covered'] | int = 'least_total_cost',
    max_cost: float | None = None,
    candidates: DataFrame | None = None,
    candidate_id: str | None = None,
    candidate_x_field: str | None = None,
    candidate_y_field: str | None = None,
    candidate_xy_crs: str | int | CRS = 'EPSG:4326',
    pois: DataFrame | None = None,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    travel: Literal['to', 'from'] | int = 'to',
) -> _Choosesites: ...

class _Odmatrix(Result):
    output: DataFrame
    unmatched: GeoDataFrame

def odmatrix(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    origins: DataFrame,
    origin_id: str | None = None,
    origin_x_field: str | None = None,
    origin_y_field: str | None = None,
    origin_xy_crs: str | int | CRS = 'EPSG:4326',
    pois: DataFrame,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    max_cost: float | None = None,
) -> _Odmatrix: ...

class _Serviceareas(Result):
    areas: GeoDataFrame
    lines: GeoDataFrame
    unmatched: GeoDataFrame

def serviceareas(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    pois: DataFrame,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    breaks: str | None = None,
    merge: bool = False,
    travel: Literal['to', 'from'] | int = 'to',
) -> _Serviceareas: ...

class _Budget(Result):
    output: DataFrame

def budget(
) -> _Budget: ...

class _Previewprivacy(Result):
    report: str

def previewprivacy(
    *,
    head_count: int = 2000,
    epsilon: float = 1.0,
    roads: GeoDataFrame | RoadNetwork | None = None,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    pois: DataFrame | None = None,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    higher_fields: str | Sequence[str] | None = None,
    lower_fields: str | Sequence[str] | None = None,
    value_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    poi_name: str | None = None,
    k: int = 10,
    pool: int = 5,
    relaxation: float = 0.1,
    max_cost: float | None = None,
    order: Literal['nearest', 'preference', 'best_match'] | int = 'best_match',
    users: DataFrame | None = None,
    user_id: str | None = None,
    x_field: str | None = None,
    y_field: str | None = None,
    xy_crs: str | int | CRS = 'EPSG:4326',
    areas: GeoDataFrame | None = None,
    area_id: str | None = None,
    area_field: str | None = None,
    column_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    matters_from: float | None = None,
    key_field: str | None = None,
    answer_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    choices_field: str | None = None,
    blank_means: Literal['unknown', 'no'] | int = 'unknown',
    ranks: bool = False,
    scale_low: float | None = None,
    scale_high: float | None = None,
    min_support: float = 0.05,
    min_confidence: float = 0.5,
    group_radius: float = 500.0,
    min_group_size: int = 1,
    allocation: Literal['parallel', 'weighted', 'uniform', 'arithmetic', 'geometric'] | int = 'parallel',
    trials: int = 1,
) -> _Previewprivacy: ...

class _Privatecounts(Result):
    output: GeoDataFrame
    report: str
    epsilon_total: float

def privatecounts(
    *,
    users: DataFrame,
    user_id: str | None = None,
    one_row_each: bool = False,
    preference_fields: str | Sequence[str] | None = None,
    choices: str | None = None,
    x_field: str | None = None,
    y_field: str | None = None,
    xy_crs: str | int | CRS = 'EPSG:4326',
    areas: GeoDataFrame | None = None,
    area_id: str | None = None,
    area_field: str | None = None,
    column_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    matters_from: float | None = None,
    key_field: str | None = None,
    answer_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    choices_field: str | None = None,
    blank_means: Literal['unknown', 'no'] | int = 'unknown',
    ranks: bool = False,
    scale_low: float | None = None,
    scale_high: float | None = None,
    zones: GeoDataFrame | None = None,
    zone_id: str | None = None,
    roads: GeoDataFrame | RoadNetwork | None = None,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    pois: DataFrame | None = None,
    poi_id: str | None = None,
    poi_x_field: str | None = None,
    poi_y_field: str | None = None,
    poi_xy_crs: str | int | CRS = 'EPSG:4326',
    max_cost: float | None = None,
    epsilon: float = 1.0,
    dataset_name: str | None = None,
    budget_cap: float = 10.0,
) -> _Privatecounts: ...

class _Privatepopulation(Result):
    output: GeoDataFrame
    report: str
    epsilon_total: float

def privatepopulation(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    users: DataFrame,
    user_id: str | None = None,
    one_row_each: bool = False,
    preference_fields: str | Sequence[str] | None = None,
    choices: str | None = None,
    x_field: str | None = None,
    y_field: str | None = None,
    xy_crs: str | int | CRS = 'EPSG:4326',
    areas: GeoDataFrame | None = None,
    area_id: str | None = None,
    area_field: str | None = None,
    column_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    matters_from: float | None = None,
    key_field: str | None = None,
    answer_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    choices_field: str | None = None,
    blank_means: Literal['unknown', 'no'] | int = 'unknown',
    ranks: bool = False,
    scale_low: float | None = None,
    scale_high: float | None = None,
    min_support: float = 0.05,
    min_confidence: float = 0.5,
    epsilon: float = 1.0,
    dataset_name: str | None = None,
    budget_cap: float = 10.0,
) -> _Privatepopulation: ...

class _Protectplaces(Result):
    output: GeoDataFrame
    report: str
    epsilon_total: float

def protectplaces(
    *,
    pois: GeoDataFrame,
    bounds: Mapping[Any, Any] | Sequence[Any],
    keep_fields: str | Sequence[str] | None = None,
    grades: int = 2,
    epsilon: float = 1.0,
    dataset_name: str | None = None,
    budget_cap: float = 10.0,
) -> _Protectplaces: ...

class _Checkinputs(Result):
    problems: GeoDataFrame
    report: str
    problem_count: float

def checkinputs(
    *,
    roads: GeoDataFrame | RoadNetwork,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
    strategy: Literal['shortest', 'fastest', 'cost_field'] | int = 'shortest',
    turns: GeoDataFrame | None = None,
    barriers: GeoDataFrame | None = None,
    direction_field: str | None = None,
    value_forward: str = 'yes,true,1,F,FT',
    value_backward: str = '-1,reverse,T,TF',
    value_both: str = 'no,false,0,B',
    default_direction: Literal['forward', 'backward', 'both'] | int = 'both',
    speed_field: str | None = None,
    default_speed: float = 50.0,
    own_speed: float | None = None,
    cost_field: str | None = None,
    reverse_cost_field: str | None = None,
    tolerance: float = 0.0,
    point_tolerance: float = 1000.0,
    fragment_distance: float = 100.0,
    pois: DataFrame | None = None,
    poi_id: str | None = None,
    higher_fields: str | Sequence[str] | None = None,
    lower_fields: str | Sequence[str] | None = None,
    value_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    users: DataFrame | None = None,
    user_id: str | None = None,
    x_field: str | None = None,
    y_field: str | None = None,
    xy_crs: str | int | CRS = 'EPSG:4326',
    areas: GeoDataFrame | None = None,
    area_id: str | None = None,
    area_field: str | None = None,
    column_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    matters_from: float | None = None,
    key_field: str | None = None,
    answer_map: Mapping[Any, Any] | Sequence[Any] | None = None,
    choices_field: str | None = None,
    blank_means: Literal['unknown', 'no'] | int = 'unknown',
    ranks: bool = False,
    scale_low: float | None = None,
    scale_high: float | None = None,
    near_distance: float = 2.0,
    far_distance: float = 200.0,
) -> _Checkinputs: ...

class _Sampledata(Result):
    roads: GeoDataFrame
    pois: GeoDataFrame
    users: GeoDataFrame

def sampledata(
    *,
    user_count: int = 2000,
    mode: Literal['automatic', 'walk', 'bike', 'car', 'as_drawn'] | int = 'automatic',
) -> _Sampledata: ...
