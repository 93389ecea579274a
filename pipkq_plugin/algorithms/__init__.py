"""The Processing algorithms, one a file."""

from .budget import Budget
from .check_inputs import CheckInputs
from .cluster_users import ClusterUsers
from .complete_preferences import CompletePreferences
from .exact_query import ExactQuery
from .nearest import Nearest
from .preview_privacy import PreviewPrivacy
from .private_query import PrivateQuery
from .protect_places import ProtectPlaces
from .sample_data import SampleData
from .select_places import SelectPlaces
from .voronoi import NetworkVoronoi

ALGORITHMS = (
    PrivateQuery,
    ExactQuery,
    CompletePreferences,
    ClusterUsers,
    SelectPlaces,
    ProtectPlaces,
    Nearest,
    NetworkVoronoi,
    CheckInputs,
    PreviewPrivacy,
    Budget,
    SampleData,
)
