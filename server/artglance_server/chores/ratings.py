"""Rate new references and look for their duplicates, so that an import need not."""

from artglance.collection import Collection
from artglance_server.store import Store


def step(store: Store, collection: Collection) -> bool:
    for reference in store.unrated(1):
        from artglance_server.quality.checks import assess, save

        save(store, assess(store, collection, reference))
        return True
    return False
