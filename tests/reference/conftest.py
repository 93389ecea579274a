from tests.in_qgis import ledger, processing  # noqa: F401
