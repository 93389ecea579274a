name: pipkq
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qgis=3.44
  - numpy>=1.26
  - scipy>=1.11
  - shapely>=2
  - networkx
  - pip
