"""Keep what the judge held back, with all that is needed to do it after all."""

from dataclasses import replace
from typing import Any

from artglance_server.importing.apply import Applier
from artglance_server.importing.judge import PICTURES, ROW, Doubt, Judge
from artglance_server.importing.listing import Item, Listing, Picture
from artglance_server.importing.plan import Step, plan_pictures
from artglance_server.store import Store
from artglance_server.store.imports import OPEN, Hold, drop_holds, put_hold


def record_stop(store: Store, judge: Judge, doubt: Doubt) -> None:
    hold = Hold(judge.hold_id("", doubt), judge.source, "", None, doubt.kind, doubt.reason, {})
    older = [each.id for each in judge.earlier.values() if not each.name and each.id != hold.id]
    with store.write() as writer:
        drop_holds(writer.connection, older)
        put_hold(writer.connection, hold, {})


def record_holds(applier: Applier, judge: Judge) -> None:
    plain = []
    with_pictures = []
    for hold_id, step, doubt in judge.held:
        about = step.identity.known or step.identity.rival or next(iter(step.identity.twins), None)
        former = about.memos.get(step.identity.link) if about else None
        row = {
            "item": _to_json(step.item),
            "key": judge.key,
            "images": {},
            "former_id": former.id if former else None,
        }
        hold = Hold(
            hold_id,
            judge.source,
            step.item.id,
            about.work if about else None,
            doubt.kind,
            doubt.reason,
            row,
        )
        if earlier := judge.earlier.get(hold_id):
            hold.row["images"] = earlier.row["images"]
            plain += [hold] if replace(hold, state=earlier.state) != earlier else []
        elif doubt.part in (ROW, PICTURES) and step.item.pictures:
            with_pictures.append((hold, _as_asked(step, applier)))
        else:
            plain.append(hold)
    # The server reads no source, so the pictures have to be at hand when a curator accepts.
    made = applier.prepared(step for _, step in with_pictures)
    for (hold, _), (step, prepared) in zip(with_pictures, made, strict=True):
        hold.row["images"] = {at: vars(image) for at, image in step.memo.pictures.items()}
        with applier.store.write() as writer:
            put_hold(writer.connection, hold, {at: each.master for at, each in prepared.items()})
    with applier.store.write() as writer:
        for hold in plain:
            put_hold(writer.connection, hold, {})


def _as_asked(step: Step, applier: Applier) -> Step:
    """A copy, with the pictures that the judge took out of it."""
    copy = replace(step, memo=replace(step.memo))
    plan_pictures(copy, applier.seen)
    return copy


def settled(judge: Judge, listing: Listing) -> list[str]:
    """The earlier holds that the source no longer gives cause for."""
    standing = {hold_id for hold_id, _, _ in judge.held}

    def is_settled(hold: Hold) -> bool:
        if hold.name in listing.items or not hold.name:
            return not (hold.name and hold.name in listing.failed_ids)
        # A decision on a row that is absent tonight still counts when it is back.
        return hold.state == OPEN and listing.complete and hold.name not in listing.failed_ids

    return [
        each.id for each in judge.earlier.values() if each.id not in standing and is_settled(each)
    ]


def _to_json(item: Item) -> dict[str, Any]:
    return vars(item) | {"pictures": [vars(each) for each in item.pictures]}


def item_of(row: dict[str, Any]) -> Item:
    pictures = [Picture(**each) for each in row["item"]["pictures"]]
    return Item(**row["item"] | {"pictures": pictures})
