"""What a user can see of a release, as plain data. It runs on the first release and on this one."""

import dataclasses
import datetime
import hashlib
import inspect

# They change with the clock, or with any later write such as a re-index.
_PASSING = {"revision", "overdue", "image_url", "picture_url", "thumbnail_url"}


def lasting(value):
    if isinstance(value, dict):
        return {name: lasting(each) for name, each in value.items() if name not in _PASSING}
    return [lasting(each) for each in value] if isinstance(value, list) else value


def digest(data):
    return data and hashlib.sha256(data).hexdigest()


def catalogue(client):
    """All that an admin's and a visitor's calls show of what is stored."""

    def get(url, **params):
        return client.get(url, params=params or None).raise_for_status()

    paintings = get("/paintings").json()["items"]
    references = [each for painting in paintings for each in painting["references"]]
    return {
        "paintings": {each["id"]: lasting(each) for each in paintings},
        "masters": {each["key"]: digest(get(each["image_url"]).content) for each in references},
        "cards": {each["id"]: each for each in get("/browse", lang="it").json()["items"]},
        "keys": get("/keys").json()["items"],
        "devices": lasting(get("/devices").json()["items"]),
    }


def counts(store):
    """From the store, since the API looks back only ten years."""
    summary = store.counts.summary(datetime.date(2000, 1, 1), None)
    return {
        "matches": {
            row["id"]: [row["matches"], str(row["last_day"])] for row in summary["paintings"]
        },
        "no_matches": {row["room"]: row["no_matches"] for row in summary["rooms"]},
    }


def bundle(opened):
    return {
        "cursor": opened.cursor,
        "rooms": list(opened.rooms),
        "paintings": {
            painting.id: {
                **painting.to_dict(),
                "references": sorted(opened.collection.reference_keys(painting.id)),
                "thumbnail": digest(opened.thumbnail(painting)),
            }
            for painting in opened.collection.paintings.values()
        },
    }


def commands(command, name="artglance"):
    """Each Click command, alone and with each of its options."""
    yield name
    for parameter in command.params:
        flags = [*parameter.opts, *parameter.secondary_opts]
        yield from (f"{name} {flag}" for flag in flags if flag.startswith("-"))
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {word}")


def edge_commands(parser):
    (choices,) = (action.choices for action in parser._actions if action.dest == "command")
    for word, below in choices.items():
        for action in below._actions:
            yield from (f"artglance-edge {word} {flag}" for flag in action.option_strings)


def calls(openapi):
    """Each call, alone and with each of its parameters."""
    for path, methods in openapi["paths"].items():
        for method, call in methods.items():
            yield (name := f"{method.upper()} {path}")
            yield from (f"{name} {each['name']}" for each in call.get("parameters", ()))


def error_codes(root):
    yield root.code
    for kind in root.__subclasses__():
        yield from error_codes(kind)


def has(thing, name):
    """Whether a class has an attribute or field of that name, or a callable such a parameter."""
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
    if name.endswith("="):
        return name[:-1] in inspect.signature(thing).parameters
    return hasattr(thing, name) or name in [field.name for field in fields]
