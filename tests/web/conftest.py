import pytest

from granviz.web.app import create_app


@pytest.fixture(scope="session")
def app():
    return create_app()
