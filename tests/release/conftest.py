import functools

import pytest

from tests.release import releases
from tests.support.programs import missing


@pytest.fixture(scope="session")
def install_release(tmp_path_factory):
    """`install_release(commit)` gives a `Release`. Each is installed once."""

    @functools.cache
    def install(commit):
        try:
            return releases.install(commit, tmp_path_factory.mktemp(commit))
        except releases.NotInHistory as error:
            return missing(str(error))

    return install
