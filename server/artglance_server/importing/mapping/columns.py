"""Which column of a sheet, or label of a manifest, holds which field."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from artglance.painting import TRANSLATABLE
from artglance_server.errors import InvalidError
from artglance_server.fields import fold
from artglance_server.importing.listing import EXTRA

EXPORT_MARK, EXPORT_VERSION = "artglance_export", "1"

# Best first, so that an accession number wins over a database id. Whatever is mapped becomes
# public, which is why vague headings such as "notes" and "comments" are not here.
_HEADINGS = {
    "id": """accession number, accession no, accession, acc no, accession id, accession num,
        inventory number, inventory no, inv no, inv nr, inventory, object number, object no,
        museum number, museum no, registration number, main reference number, numero d'inventaire,
        n d'inventaire, inventaire, inventarnummer, numero di inventario, numero de inventario,
        inventario, inventarisnummer, objectnummer, objektnummer, painting id, id, identifier,
        catalogue number, catalog number, object id, artwork id""",
    "image": """image, images, image file, image filename, image path, image url, image name,
        image link, primary image, file, filename, file path, path, picture, photo, scan, bild,
        immagine, imagen, afbeelding, thumbnail, thumbnail url""",
    "title": "title, object title, primary title, titel, titre, titolo, titulo, name",
    "artist": """artist, artist display name, artist name, artists, artist maker, painter, maker,
        creator, author, artist display, kunstler, artiste, auteur, autore, artista, autor,
        vervaardiger""",
    "date": """date, object date, date text, display date, date display, dated, date created,
        creation date, production date, date made, year, datierung, datering, datum, datation,
        datazione, data, anno, fecha, jahr, annee""",
    "medium": """medium, medium display, materials and techniques, materials techniques,
        materials, material, technique, technik, tecnica, techniek""",
    "room": "room, room number, gallery number, gallery, sala, salle, saal, raum, zaal",
    "description": """description, label text, wall text, descriptive line, beschreibung,
        descrizione, descripcion, beschrijving""",
    "link": "link, link resource, object url, url, web page, website, permalink",
    "credit": "credit, credit line",
    "rights": "rights, rights and reproduction, copyright, copyright notice, license, licence",
    "show_from": "show from, on view from, display from, loan start, loan start date, loan from",
    "show_until": """show until, show to, on view until, on view to, display until, loan end,
        loan end date, loan until""",
    "hidden": "hidden",
    "on_view": "on view, is on view, on display, is on display, ausgestellt, esposto, expose",
    "picture_forbidden": "picture forbidden",
    "object_name": "object name, object type",
    "artist_prefix": "artist prefix, prefix, artist qualifier, qualifier, attribution qualifier",
    "artist_suffix": "artist suffix, suffix",
    "artist_role": "artist role",
    "artist_born": "artist begin date",
    EXPORT_MARK: EXPORT_MARK,
}
FIELDS = tuple(name for name in _HEADINGS if name != EXPORT_MARK)
HELPERS = ("object_name", "artist_prefix", "artist_suffix", "artist_role", "artist_born")
"""They shape the title and artist, and are kept as extra fields too."""

# No bare "id" or "no": artist_id is not Indonesian. `title@id` names any language.
_LANGUAGES = """ar arabic, bg bulgarian, ca catalan, cs czech, cy welsh, da danish, de german,
    el greek, en english, es spanish, et estonian, eu basque, fa persian, fi finnish, fr french,
    ga irish, he hebrew, hi hindi, hr croatian, hu hungarian, it italian, ja japanese, ko korean,
    lt lithuanian, lv latvian, nb norwegian, nl dutch, pl polish, pt portuguese, ro romanian,
    ru russian, sk slovak, sl slovenian, sr serbian, sv swedish, th thai, tr turkish,
    uk ukrainian, vi vietnamese, zh chinese"""
_TAGS = {word: pair.split()[0] for pair in _LANGUAGES.split(",") for word in pair.split()}
_EXPLICIT_LANGUAGE = re.compile(r"(.+)@([a-z]{2,3}(?:-[a-z0-9]{2,8})*)")
_NAMED_LANGUAGE = re.compile(r"(.+?)[\s_.:(\[-]+([a-z]+)(?:[-_]([a-z]{2}|han[st]))?[)\]]?")


def squeeze(heading: str) -> str:
    """A heading without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", fold(heading).replace("#", "number"))


_RANKED = {
    squeeze(heading): (name, rank)
    for name, headings in _HEADINGS.items()
    for rank, heading in enumerate(headings.split(","))
}


@lru_cache(maxsize=4096)
def recognize(heading: str) -> tuple[str, int] | None:
    """The field that a heading usually means, and how far down its list the heading comes."""
    if heading.startswith(EXTRA):
        return None
    if known := _RANKED.get(squeeze(heading)):
        return known
    if re.fullmatch(r"(image|picture|photo|file)(url|path|name)?\d+", squeeze(heading)):
        return "image", 0
    if found := _EXPLICIT_LANGUAGE.fullmatch(heading.lower()):
        tag = found[2]
    elif (found := _NAMED_LANGUAGE.fullmatch(heading.lower())) and found[2] in _TAGS:
        tag = "-".join(filter(None, [_TAGS[found[2]], found[3]]))
    else:
        return None
    name, rank = _RANKED.get(squeeze(found[1]), ("", 0))
    return (f"{name}@{tag}", rank) if name in TRANSLATABLE else None


def parse_choices(options: Sequence[str]) -> dict[str, str]:
    """`--column FIELD=HEADING` options, by field. The other way round is understood too."""
    chosen = {}
    for option in options:
        left, equals, right = (part.strip() for part in option.partition("="))
        for name, heading in ((left, right), (right, left)):
            name = name.lower() if "@" in name else re.sub(r"[ -](?=[a-z]+$)", "_", name.lower())
            base, at, _ = name.partition("@")
            if equals and base in (TRANSLATABLE if at else FIELDS):
                chosen[name] = heading
                break
        else:
            raise InvalidError(
                f"--column {option!r} is not understood. Write FIELD=HEADING, where FIELD is one "
                f"of {', '.join(FIELDS)}, or a translation such as title@it."
            )
    return chosen


def map_columns(headings: Sequence[str], chosen: Mapping[str, str]) -> list[tuple[int, str]]:
    """The position of each column and its field. A column may feed several, or be an extra."""
    squeezed = [squeeze(heading) for heading in headings]
    pairs = [
        (squeezed.index(squeeze(heading)), name)
        for name, heading in chosen.items()
        if heading and squeeze(heading) in squeezed
    ]
    used = {at for at, _ in pairs}
    guesses = [(*known, at) for at, text in enumerate(headings) if (known := recognize(text))]
    best: dict[str, int] = {}
    for name, rank, at in sorted(guesses):
        if name in chosen or at in used:
            continue
        if name not in best or (name == "image" and rank in (0, best[name])):
            best.setdefault(name, rank)
            pairs.append((at, name))

    mapped = {at for at, name in pairs if name not in HELPERS}
    names = {name for _, name in pairs}
    for at, heading in enumerate(headings):
        if at not in mapped:
            name = EXTRA + (heading.removeprefix(EXTRA) or f"column {at + 1}")
            pairs.append((at, f"{name} ({at + 1})" if name in names else name))
            names.add(name)
    return sorted(pairs)
