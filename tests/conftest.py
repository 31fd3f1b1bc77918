import os

import pytest
from hypothesis import settings

from support import Server

# Or the state of the cache would decide what is tested. test_uncompiled.py tests the other way.
os.environ.setdefault("KDDGEN_KERNELS", "compiled")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A server with the default settings."""
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.stop()


@pytest.fixture
def start_server(tmp_path):
    started = []

    def start(**settings):
        started.append(Server(tmp_path, **settings))
        return started[-1]

    yield start
    for running in started:
        running.stop()


@pytest.fixture(autouse=True, scope="session")
def no_proxy():
    os.environ["NO_PROXY"] = "127.0.0.1,localhost"
