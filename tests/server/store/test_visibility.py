import datetime
from itertools import product

from artglance_server.store import Filter
from tests.server.samples import add


def test_the_query_and_the_public_view_agree_on_what_is_on_view(store):
    days = [None, "2020-01-01", "2020-01-02", "2020-01-03"]
    for number, (first, last, hidden) in enumerate(product(days, days, (False, True))):
        if not (first and last and last < first):
            add(store, str(number), show_from=first, show_until=last, hidden=hidden)
    public = filter(None, map(store.public_view, store.records()))
    shown = {painting.id for painting in public if painting.on_view("2020-01-02")}
    records, total = store.page(Filter(on_view=datetime.date(2020, 1, 2)))
    assert ({record.id for record in records}, total) == (shown, 9)
