import pytest

from tickets.handlers import HOLD, HoldSeats
from tickets.models import Show


@pytest.fixture
def show(harness):
    return Show.objects.create(title="The Tempest", free_seats=3)


@pytest.fixture
def book(client, harness, show):
    def book(seats):
        response = client.post(f"/shows/{show.id}/bookings", {"email": "a@example.com", "seats": seats})
        harness.drain()  # the view's own transaction committed the command
        return f"/bookings/{response.json()['id']}"

    return book


def test_paid_seats_stay_taken(client, harness, show, book, mailoutbox):
    booking = book(2)
    assert client.post(f"{booking}/payment").status_code == 200
    harness.advance(HOLD)
    show.refresh_from_db()
    assert (client.get(booking).json(), show.free_seats) == ({"status": "paid"}, 1)
    mailbox = {mail.extra_headers["Message-ID"]: mail.body for mail in mailoutbox}
    assert list(mailbox.values()) == ["2 for The Tempest"]


def test_unpaid_seats_are_freed(client, harness, show, book):
    booking = book(3)
    assert client.get(book(1)).json() == {"status": "refused"}
    harness.advance(HOLD)
    assert client.post(f"{booking}/payment").status_code == 409
    assert client.get(book(1)).json() == {"status": "held"}


def test_a_bad_form_sends_nothing(client, harness, show):
    assert client.post(f"/shows/{show.id}/bookings", {"seats": 1}).status_code == 400
    harness.drain()
    assert harness.messages(HoldSeats) == []
