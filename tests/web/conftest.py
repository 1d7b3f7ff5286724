import pytest

from granviz.web.app import create_app


@pytest.fixture(scope="session")
def app():
    return create_app("secret")


@pytest.fixture
def visitor(app):
    return app.server.test_client()


@pytest.fixture
def client(app):
    signed_in = app.server.test_client()
    signed_in.get("/?token=secret")
    return signed_in
