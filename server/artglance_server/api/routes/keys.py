"""Making, listing and revoking keys, and the settings of the tablets that hold them."""

import datetime
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import CallerDep, WorkerDep
from artglance_server.catalogue.rooms import rooms_on_view
from artglance_server.fields import Language, Name, Room
from artglance_server.store.keys import Role

router = APIRouter(tags=["keys"])


class Identity(BaseModel):
    name: Name = Field(examples=["Room 3 tablet"])
    role: Role = Field(examples=["kiosk"])


class Tablet(BaseModel):
    room: Room | None = Field(None, description="Empty for all. Null leaves it to the tablet.")
    language: Literal[""] | Language | None = Field(None, description="Likewise.")


class KeyOrder(Tablet, Identity):
    replaces: str | None = Field(None, description="The id of a key to revoke at the same time.")


class Key(Tablet, Identity):
    id: str
    created_at: datetime.datetime
    last_used: datetime.datetime | None = Field(description="To the minute.")
    in_use: bool = Field(False, description="This request was made with it.")
    room_gone: bool = Field(False, description="Nothing is on view in its room.")


class NewKey(Key):
    key: str = Field(description="Shown only this once.")


class KeyList(BaseModel):
    items: list[Key]


class SignIn(BaseModel):
    token: str = Field(pattern=r"^[\w-]*$", max_length=100, description="From the link.")


class Secret(BaseModel):
    key: str


@router.get("/whoami", response_model=Identity)
@allow(Access.KIOSK)
async def who_am_i(caller: CallerDep) -> Any:
    """The name and role of the key that was sent."""
    return {"name": caller.name, "role": caller.role.name.lower()}


@router.post("/sign-in")
@allow(Access.OPEN)
def sign_in(link: SignIn, worker: WorkerDep) -> Secret:
    """Trade the first start's link for the first admin key. It works once."""
    return Secret(key=worker.store.keys.redeem(link.token))


@router.get("/keys", response_model=KeyList)
@allow(Access.ADMIN)
def list_keys(worker: WorkerDep, caller: CallerDep) -> Any:
    """Every stored key, without its secret."""
    rooms = {None, "", *rooms_on_view(worker.collection())}
    items = [
        vars(key) | {"in_use": key.id == caller.key_id, "room_gone": key.room not in rooms}
        for key in worker.store.keys.all()
    ]
    return {"items": items}


@router.post("/keys", status_code=201, response_model=NewKey)
@allow(Access.ADMIN)
def create_key(order: KeyOrder, worker: WorkerDep) -> Any:
    """Make a key. `kiosk` may recognize and browse, `edge` may also sync, `admin` may do all."""
    key, secret = worker.store.keys.create(**dict(order))
    return {**vars(key), "key": secret}


@router.patch("/keys/{id}", status_code=204)
@allow(Access.ADMIN)
def set_up_tablet(id: str, tablet: Tablet, worker: WorkerDep) -> None:
    """Change the room or language of the tablet that holds a kiosk key."""
    worker.store.keys.set_up_tablet(id, tablet.model_dump(exclude_unset=True))


@router.delete("/keys/{id}", status_code=204)
@allow(Access.ADMIN)
def revoke_key(id: str, worker: WorkerDep) -> None:
    """Revoke a key, unless it is the last admin key. Its next request fails, on every worker."""
    worker.store.keys.revoke(id, keep_an_admin=not worker.settings.admin_key)


@router.get("/tablet", response_model=Tablet)
@allow(Access.KIOSK)
async def get_tablet(caller: CallerDep) -> Any:
    """The room and language that staff have chosen for the key that was sent."""
    return vars(caller.key) if caller.key else {}


@router.delete("/tablet", status_code=204)
@allow(Access.KIOSK)
def unpair_tablet(worker: WorkerDep, caller: CallerDep) -> None:
    """Revoke the key that was sent, if it was made by pairing. Other keys may be shared."""
    if caller.key and caller.key.paired and caller.role is Access.KIOSK:
        worker.store.keys.revoke(caller.key_id)
