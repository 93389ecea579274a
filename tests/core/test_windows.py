import sys

import numpy as np
import pytest


@pytest.mark.skipif(sys.platform != "win32", reason="for scripts/windows-python")
def test_the_default_integer_has_32_bits_as_in_the_windows_installers():
    """With a newer numpy, the run on Windows would pass without meeting any overflow."""
    assert np.arange(1).dtype == np.array([1]).dtype == np.int32
    assert (np.array([2**31 - 1]) + 1).tolist() == [-(2**31)]
