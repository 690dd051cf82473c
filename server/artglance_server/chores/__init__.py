"""Background work on the catalogue. The keeper finds every module here and calls its

    def step(store: Store, collection: Collection) -> bool

which does under a second of work and returns whether it found any. It runs under a lease named
after the module, and rests while photos arrive.
"""
