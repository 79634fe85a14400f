import pytest


@pytest.fixture
def truth(recorded):
    return recorded.truth


@pytest.fixture
def profile(recorded):
    return recorded.snapshot.profile("default")


@pytest.fixture
def sessions(recorded):
    """Of every profile, by id."""
    return {session.id: session for profile in recorded.snapshot.profiles for session in profile.sessions}
