"""Read LIDO XML, the museums' harvesting format, as a table."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from artglance_server.errors import InvalidError
from artglance_server.fields import fold
from artglance_server.importing.mapping.artists import Maker, join_makers, without_life
from artglance_server.importing.sources.iiif_values import main_text
from artglance_server.importing.sources.json_records import Record

# Other events, such as a sale or a restoration, have people and dates too.
_MAKING = re.compile(
    r"produ[ckz]|creat|creaz|herstell|entsteh|schopfung|ausfuhrung|vervaardig|lido00007|lido00012"
)
_SMALL = re.compile(r"thumb|preview|vorschau|lido00451")


def lido_records(path: Path) -> Iterator[Record]:
    count = 0
    try:
        # Expat fetches no external entity, and refuses those that expand without end.
        for _, element in iterparse(path):
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {key.rpartition("}")[2]: text for key, text in element.items()}
            if element.tag == "lido":
                count += 1
                yield count, _cells(element), ""
                element.clear()
    except (ParseError, ValueError, LookupError) as error:
        raise InvalidError(f"{path.name} is not valid XML ({error}). Export it again.") from None
    if not count:
        raise InvalidError(f"{path.name} holds no LIDO records. Export it as LIDO, CSV or JSON.")


def _text(element: Element) -> str:
    return "".join(element.itertext()).strip()


def _found(element: Element, path: str) -> list[Element]:
    """Those that hold text, with the preferred ones first."""
    found = [each for each in element.iterfind(f".//{path}") if _text(each)]
    return sorted(found, key=lambda each: not re.search("preferred|00169", each.get("pref", "")))


def _first(element: Element, *paths: str) -> str:
    return next((_text(each) for path in paths for each in _found(element, path)), "")


def _all(elements: list[Element], path: str, joint: str) -> str:
    return joint.join(dict.fromkeys(_text(each) for one in elements for each in _found(one, path)))


def _cells(record: Element) -> dict[str, str]:
    main = next(record.iterfind("descriptiveMetadata"), record)
    events = main.findall(".//eventSet/event")
    making = [each for each in events if _MAKING.search(fold(_all([each], "eventType/*", " ")))]
    actors = [actor for event in making for actor in event.iterfind("eventActor")]
    number = _first(record, "lidoRecID", "recordWrap/recordID")
    cells = {
        "Inventory number": _first(main, "repositorySet/workID") or number,
        "lidoRecID": number,
        "Object type": _first(main, "objectWorkType/term"),
        "Artist": join_makers([_maker(actor) for actor in actors]).replace("|", r"\|"),
        "Date": next(filter(None, map(_date, making)), ""),
        "Medium": _all(making, "displayMaterialsTech", "; ")
        or _all(making, "termMaterialsTech/term", ", ")
        or _first(main, "displayMaterialsTech"),
        "Dimensions": _first(main, "displayObjectMeasurements"),
        "Location": _first(main, "repositoryLocation/namePlaceSet/appellationValue"),
        "Credit line": _first(record, "rightsWorkSet/creditLine"),
        "Rights": _first(record, "rightsResource/rightsType/term", "rightsWorkSet/rightsType/term"),
        "Link": _first(record, "recordInfoLink"),
        "Image": "|".join(filter(None, map(_image, record.iterfind(".//resourceSet")))),
    }
    for heading, path in (
        ("Title", "titleSet/appellationValue"),
        ("Description", "objectDescriptionSet/descriptiveNoteValue"),
    ):
        by_language: dict[str, str] = {}
        for section in record.iterfind("descriptiveMetadata"):
            for each in _found(section, path):
                by_language.setdefault(
                    each.get("lang", section.get("lang", "")).lower(), _text(each)
                )
        cells[heading] = by_language.get(main.get("lang", "").lower()) or main_text(by_language)
        if len(by_language) > 1:
            cells |= {f"{heading}@{tag}": text for tag, text in by_language.items() if tag}
    return cells


def _maker(actor: Element) -> Maker:
    name = _first(actor, "nameActorSet/appellationValue", "displayActorInRole")
    qualifier = _first(actor, "attributionQualifierActor/term", "attributionQualifierActor")
    return Maker(without_life(name), _first(actor, "roleActor/term"), prefix=qualifier)


def _date(event: Element) -> str:
    years = [_first(event, f"eventDate/date/{end}Date") for end in ("earliest", "latest")]
    span = "–".join(dict.fromkeys(filter(None, years)))
    return _first(event, "eventDate/displayDate") or span


def _image(resource: Element) -> str:
    """Each set is one picture, in several sizes."""
    if re.search(r"audio|video|text|3d", _first(resource, "resourceType/term").lower()):
        return ""
    sizes = resource.findall("resourceRepresentation")
    sizes.sort(key=lambda each: bool(_SMALL.search(each.get("type", "").lower())))
    return next(filter(None, (_first(each, "linkResource") for each in [*sizes, resource])), "")
