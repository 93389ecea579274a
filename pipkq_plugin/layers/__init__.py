"""QGIS layers to arrays and back, with their styles and reports."""
