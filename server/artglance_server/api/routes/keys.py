"""Making, listing and revoking keys."""

import datetime
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from artglance_server.api.auth import Access, allow
from artglance_server.api.dependencies import CallerDep, WorkerDep
from artglance_server.fields import Name
from artglance_server.store.keys import Role

router = APIRouter(tags=["keys"])


class Identity(BaseModel):
    name: Name = Field(examples=["Room 3 tablet"])
    role: Role = Field(examples=["kiosk"])


class Key(Identity):
    id: str
    created_at: datetime.datetime


class NewKey(Key):
    key: str = Field(description="Shown only this once.")


class KeyList(BaseModel):
    items: list[Key]


@router.get("/whoami", response_model=Identity)
@allow(Access.KIOSK)
async def who_am_i(caller: CallerDep) -> Any:
    """The name and role of the key that was sent."""
    return {"name": caller.name, "role": caller.role.name.lower()}


@router.get("/keys", response_model=KeyList)
@allow(Access.ADMIN)
def list_keys(worker: WorkerDep) -> Any:
    """Every stored key, without its secret."""
    return {"items": [vars(key) for key in worker.store.keys.all()]}


@router.post("/keys", status_code=201, response_model=NewKey)
@allow(Access.ADMIN)
def create_key(identity: Identity, worker: WorkerDep) -> Any:
    """Make a key. `kiosk` may recognize and browse, `edge` may also sync, `admin` may do all."""
    key, secret = worker.store.keys.create(identity.name, identity.role)
    return {**vars(key), "key": secret}


@router.delete("/keys/{id}", status_code=204)
@allow(Access.ADMIN)
def revoke_key(id: str, worker: WorkerDep) -> None:
    """Revoke a key. The next request that uses it fails, on every worker."""
    worker.store.keys.revoke(id)
