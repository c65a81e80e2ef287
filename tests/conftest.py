import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["MPLBACKEND"] = "Agg"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("FASTONMI_EXAMPLES", 100)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_directory():
    if "FASTONMI_DATA" not in os.environ:
        pytest.skip("set FASTONMI_DATA to the directory of the real-world covers, which are not redistributable")
    return Path(os.environ["FASTONMI_DATA"])
