"""PIPKQ for Python programs, on GeoDataFrames. It needs no QGIS.

There is one function for each Processing algorithm, named by its id. Keywords are the parameters'
ids in lower case, and the result has each output as an attribute, made when it is first read.
"""

from ..core.errors import PipkqError
from ..core.inputs.roads import RoadNetwork
from ..core.jobs import JOBS
from .functions import Result, function_for, network, to_networkx

globals().update({name: function_for(job) for name, job in JOBS.items()})

__all__ = ["PipkqError", "Result", "RoadNetwork", "network", "to_networkx"]
__all__ += JOBS  # noqa: PLE0605 - the generated stub lists them for tools
