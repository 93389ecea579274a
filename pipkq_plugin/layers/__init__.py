"""QGIS layers to tables and back, and how they look."""
