import pytest
from browser import CHROMIUM, LAPTOP, chromium
from page_user import User


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with chromium() as launched:
        yield launched.new_context(viewport=LAPTOP)


@pytest.fixture
def visit(browser):
    """Open a server's page in a new tab. No script may fail, nor break the page's policy."""
    users = []

    def visit(client):
        users.append(User(browser.new_page(), client.address.geturl()))
        return users[-1]

    yield visit
    for user in users:
        user.page.close()
    assert [fault for user in users for fault in user.faults] == []
