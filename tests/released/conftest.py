import pytest

from tests.released import facts
from tests.released.sample import build


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """The sample under each release's configuration. Tests share these, and must not write."""
    return {
        release: build(tmp_path_factory.mktemp(release.name).resolve(), release)
        for release in facts.RELEASES
    }


@pytest.fixture(params=facts.RELEASES, ids=lambda release: release.name)
def release(request):
    """The folder of one release's recordings."""
    return request.param


@pytest.fixture
def sample(samples, release):
    return samples[release]


@pytest.fixture
def copy(sample, tmp_path):
    """A sample that the test may change."""
    return facts.copy_of(sample, tmp_path.resolve())
