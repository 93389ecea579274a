"""One bad coordinate cannot change how the others in its batch are transformed."""

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsCoordinateTransformContext

from pipkq_plugin.layers.crs import crs_of

SHIFT = 3.6  # seconds north, which is a thousandth of a degree
INSIDE = np.array([[5.0, 52.0], [5.5, 52.5], [4.25, 51.75]])


@pytest.fixture
def frame(tmp_path):
    """A datum that goes to WGS 84 by a grid which covers only 4 to 6 east and 51 to 53 north."""
    path = tmp_path / "local.tif"
    with gdal.GetDriverByName("GTiff").Create(str(path), 3, 3, 2, gdal.GDT_Float32) as grid:
        grid.SetGeoTransform((3.5, 1, 0, 53.5, 0, -1))
        grid.SetProjection("EPSG:4289")
        grid.SetMetadataItem("TYPE", "HORIZONTAL_OFFSET")
        for number, name, value in ((1, "latitude_offset", SHIFT), (2, "longitude_offset", 0)):
            grid.GetRasterBand(number).SetDescription(name)
            grid.GetRasterBand(number).Fill(value)
    source, context = QgsCoordinateReferenceSystem("EPSG:4289"), QgsCoordinateTransformContext()
    context.addCoordinateOperation(
        source,
        QgsCoordinateReferenceSystem("EPSG:4326"),
        "+proj=pipeline +step +proj=unitconvert +xy_in=deg +xy_out=rad "
        f"+step +proj=hgridshift +grids={path} +step +proj=unitconvert +xy_in=rad +xy_out=deg",
    )
    return crs_of(source, context).frame


@pytest.mark.parametrize("bad", [(20.0, 10.0), (5.0, 999.0), (1e300, -1e300), (np.nan, 0)])
@pytest.mark.parametrize("row", range(4))
def test_a_point_outside_a_local_grid_leaves_the_others_on_it(frame, bad, row):
    moved = frame.to_lonlat(np.insert(INSIDE, row, bad, axis=0))
    others = np.delete(moved, row, axis=0)
    assert others == pytest.approx(INSIDE + np.array([0, SHIFT / 3600]), abs=1e-9)
    assert np.array_equal(others, frame.to_lonlat(INSIDE))
