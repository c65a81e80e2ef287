import pytest

pytest.register_assert_rewrite("tests.kernels.overlap.utils")
