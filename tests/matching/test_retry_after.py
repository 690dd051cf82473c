import pytest

from artglance.retry_after import retry_after


@pytest.mark.parametrize(
    ("asked", "seconds"),
    [
        ("7", 7),
        ("Sun, 06 Nov 1994 08:49:57 GMT", 20),
        ("Sunday, 06-Nov-94 08:49:57 GMT", 20),
        ("Sun Nov  6 08:49:57 1994", 20),
        ("Sat, 05 Nov 1994 08:49:57 GMT", 0),
        ("soon", 0),
        ("", 0),
    ],
)
def test_seconds_or_a_date_by_the_servers_own_clock(asked, seconds):
    assert retry_after({"Retry-After": asked, "Date": "Sun, 06 Nov 1994 08:49:37 GMT"}) == seconds
