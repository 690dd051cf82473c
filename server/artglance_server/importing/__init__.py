"""Bring a museum's folder, sheet or IIIF collection into the catalogue, and keep it current.

`run.py` takes an import through these steps:

    sources/, mapping/   read the source into a listing
    identify.py          find which painting each row is about
    plan.py              work out all that the source asks for
    judge.py             hold back what looks wrong, by a list of rules
    apply.py             write the rest, as one change
    holds.py, review.py  keep what was held back, for a curator to accept or dismiss
"""
