"""The road network: graph, snapping, searches and Voronoi diagram."""
