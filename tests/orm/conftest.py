import pytest

from tests.support.orders import opener


@pytest.fixture(params=["sqlalchemy", "django"])
def framework(request):
    return request.param


@pytest.fixture
def open_orders(framework):
    with opener(framework) as open_orders:
        yield open_orders
