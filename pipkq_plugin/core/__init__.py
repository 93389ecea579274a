"""The engine: numpy, scipy and shapely only, with no QGIS or Qt."""
