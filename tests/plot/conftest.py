import numpy as np
import pytest

from softcmp.plot.sheet import off_screen


@pytest.fixture(autouse=True)
def _no_windows():
    with off_screen():
        yield


@pytest.fixture(scope="session")
def survey():
    """60 classes with long names and uneven sizes, and memberships in 11 groups."""
    rng = np.random.default_rng(0)
    codes = np.append(np.arange(60), rng.geometric(0.08, 900) % 60)
    names = [f"Tableland dry sclerophyll forests (subformation {k})" for k in codes]
    return names, 0.6 * np.eye(11)[codes % 11] + 0.4 * rng.dirichlet([0.2] * 11, len(codes))
