"""Which column of a sheet, or label of a manifest, holds which field."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from artglance.painting import SPOKEN, TRANSLATABLE
from artglance_server.errors import InvalidError
from artglance_server.importing import listing
from artglance_server.importing.listing import EXTRA, squeeze

EXPORT_MARK, EXPORT_VERSION = "artglance_export", "1"
EXPORT_SUMS = "artglance_checksums"

# A collection system's own numbers, which stay when an accession number is corrected.
_KEYS = """object id, artwork id, tms id, tms object id, depicts tms object id, priref, item id,
    record id, system number, lido rec id, irn, objekt id"""
# Best first, so that an accession number wins over a database id. Whatever is mapped becomes
# public, which is why vague headings such as "notes" and "comments" are not here.
_HEADINGS = {
    "id": f"""accession number, accession no, accession, acc no, accession id, accession num,
        inventory number, inventory no, inv no, inv nr, inventory, object number, object no,
        museum number, museum no, registration number, main reference number, numero d'inventaire,
        n d'inventaire, inventaire, inventarnummer, inventar nr, numero di inventario,
        numero de inventario, inventario, inventarisnummer, objectnummer, objektnummer,
        painting id, id, identifier, catalogue number, catalog number, catalogue no, catalog no,
        cat no, katalognummer, {_KEYS}""",
    "image": """image, images, image file, image filename, image path, image url, image name,
        image link, primary image, primary image url, image urls, iiif url, image print, image web,
        web image, file, files, filename, file path, file url, original file, media url, path,
        picture, photo, scan, bild, bilddatei, dateiname, immagine, imagen, afbeelding, thumbnail,
        thumbnail url""",
    "title": "title, object title, primary title, titles, titel, titre, titolo, titulo, name",
    "artist": """artist, artist display name, artist name, artists, artist maker, painter, maker,
        creator, author, artist display, kunstler, artiste, auteur, autore, artista, autor,
        vervaardiger, creators, makers, creator name, maker name, primary maker, principal maker,
        principal makers, principal or first maker, artist title, all artists, constituents,
        constituent, attribution, full name, display name, contributor author, kunstlerin,
        kunstler in, urheber, hersteller, kunstenaar, per association main participant name,
        per association""",
    "date": """date, object date, date text, display date, date display, dated, date created,
        creation date, production date, date made, created, year, datierung, datering, datum,
        datation, datazione, data, anno, fecha, jahr, annee""",
    "medium": """medium, medium display, materials and techniques, materials techniques,
        material technique, material technik, materials, material, technique, technik, tecnica,
        techniek""",
    "room": """room, room number, gallery number, gallery, gallery title, sala, salle, saal, raum,
        zaal""",
    "description": """label text, wall text, wall label, wall description, gallery label,
        gallery text, label copy, chat, public description, web description, web text,
        online description, visitor text, saaltext, wandtext, objektschild, texte de salle, cartel,
        didascalia, cartela, zaaltekst, description, descriptive line, beschreibung, descrizione,
        descripcion, beschrijving""",
    "link": """link, link resource, object url, url, web url, web page, website, permalink,
        item uri, identifier uri""",
    "credit": "credit, credit line",
    "rights": "rights, rights and reproduction, copyright, copyright notice, license, licence",
    "show_from": "show from, on view from, display from, loan start, loan start date, loan from",
    "show_until": """show until, show to, on view until, on view to, display until, loan end,
        loan end date, loan until""",
    "dimensions": """dimensions, display dimensions, measurements, masse, abmessungen, misure,
        dimensioni, dimensiones, medidas, afmetingen""",
    "alt_text": "alt text, alternative text, image alt text, alternativtext, texte alternatif",
    "shape": "shape",
    "close_ups": "close ups",
    "hidden": "hidden",
    "picture_forbidden": "picture forbidden",
    "on_view": """on view, is on view, on display, is on display, currently on view, on view status,
        display status, on exhibit, on show, ausgestellt, esposto, expose, expuesto, te zien,
        op zaal, tentoongesteld""",
    "public": "is public, public, public access",
    "object_name": "object name, object type",
    "artist_prefix": """artist prefix, prefix, artist qualifier, qualifier, attribution qualifier,
        creator qualifier""",
    "artist_suffix": "artist suffix, suffix",
    "artist_role": "artist role, creator role, maker role, constituent role, role, roles, rolle",
    "artist_born": "artist begin date",
    EXPORT_MARK: EXPORT_MARK,
    EXPORT_SUMS: EXPORT_SUMS,
}
# These may head a cataloguer's notes, so they are read only in a sheet made for Artglance. So is
# the name of any field that has no line above.
_VAGUE = "description, descriptive line, beschreibung, descrizione, descripcion, beschrijving"
_UNLISTED = [name for name in listing.FIELDS if name not in _HEADINGS]
_HEADINGS |= {name: name for name in _UNLISTED}

FIELDS = tuple(name for name in _HEADINGS if name not in (EXPORT_MARK, EXPORT_SUMS))
HELPERS = ("object_name", "artist_prefix", "artist_suffix", "artist_role", "artist_born", "public")
"""They shape other fields, and are kept as extra fields too."""

# Dublin Core as Omeka and DSpace head it, and MuseumPlus's names, such as ObjObjectNumberTxt.
_SCHEME = re.compile(
    r"(dublin ?core|item type metadata|dc ?terms|dct?|o|schema|lido)\s*[:._]\s*", re.I
)
_MUSEUMPLUS = re.compile(r"(?:[Oo]bj|[Mm]ul)(\w+)(?:Txt|Vrt|Clb|Voc|Grp|Ref|Boo)")

# No bare "id" or "no": artist_id is not Indonesian. `title@id` names any language.
_LANGUAGES = """ar arabic, bg bulgarian, ca catalan, cs czech, cy welsh, da danish, de german,
    el greek, en english, es spanish, et estonian, eu basque, fa persian, fi finnish, fr french,
    ga irish, he hebrew, hi hindi, hr croatian, hu hungarian, it italian, ja japanese, ko korean,
    lt lithuanian, lv latvian, nb norwegian, nl dutch, pl polish, pt portuguese, ro romanian,
    ru russian, sk slovak, sl slovenian, sr serbian, sv swedish, th thai, tr turkish,
    uk ukrainian, vi vietnamese, zh chinese"""
_TAGS = {word: pair.split()[0] for pair in _LANGUAGES.split(",") for word in pair.split()}
_EXPLICIT_LANGUAGE = re.compile(r"(.+)@([a-z]{2,3}(?:-[a-z0-9]{1,8})*)")
_NAMED_LANGUAGE = re.compile(r"(.+?)[\s_.:(\[-]+([a-z]+)(?:[-_]([a-z]{2}|han[st]))?[)\]]?")


_RANKED = {
    squeeze(heading): (name, rank)
    for name, headings in _HEADINGS.items()
    for rank, heading in enumerate(headings.split(","))
}


_VAGUE_RANKS = {_RANKED[squeeze(heading)] for heading in [*_VAGUE.split(","), *_UNLISTED]}
KEYS = [*map(squeeze, _KEYS.split(",")), "id"]


def bare(heading: str) -> str:
    """A heading without the marks of its collection system."""
    if scheme := _SCHEME.match(heading):
        return heading[scheme.end() :]
    return found[1] if (found := _MUSEUMPLUS.fullmatch(heading)) else heading


@lru_cache(maxsize=4096)
def recognize(heading: str) -> tuple[str, int] | None:
    """The field that a heading usually means, and how far down its list the heading comes."""
    if heading.startswith(EXTRA):
        return None
    if (inner := bare(heading)) != heading and squeeze(inner) == "id":  # Omeka's own number
        return _RANKED["itemid"]
    if known := _RANKED.get(squeeze(inner)):
        return known
    if re.fullmatch(r"(image|picture|photo|file)(url|path|name)?\d+", squeeze(inner)):
        return "image", 0
    if found := _EXPLICIT_LANGUAGE.fullmatch(inner.lower()):
        tag = found[2]
    elif (found := _NAMED_LANGUAGE.fullmatch(inner.lower())) and found[2] in _TAGS:
        tag = "-".join(filter(None, [_TAGS[found[2]], found[3]]))
    else:
        return None
    name, rank = _RANKED.get(squeeze(found[1]), ("", 0))
    return (f"{name}@{tag}", rank) if name in TRANSLATABLE + SPOKEN else None


def is_vague(heading: str) -> bool:
    """Whether it names a field, without saying that the text is meant for visitors."""
    name, rank = recognize(heading) or ("", 0)
    return (name.partition("@")[0], rank) in _VAGUE_RANKS


def is_our_own(headings: Sequence[str]) -> bool:
    """Whether every column has the very name that Artglance gives it."""

    def is_ours(heading: str) -> bool:
        name = (recognize(heading) or ("?",))[0].partition("@")[0]
        rest = squeeze(heading).removeprefix(squeeze(name))
        translated = "@" in (recognize(heading) or ("",))[0]
        return (
            squeeze(heading).startswith(squeeze(name))
            and name not in ("?", *HELPERS)
            and (translated or not rest or rest.isdigit())
        )

    return EXPORT_MARK in headings or all(
        not heading or heading.startswith(EXTRA) or is_ours(heading) for heading in headings
    )


def parse_choices(options: Sequence[str]) -> dict[str, str]:
    """`--column FIELD=HEADING` options, by field. The other way round is understood too."""
    chosen = {}
    for option in options:
        left, equals, right = (part.strip() for part in option.partition("="))
        for name, heading in ((left, right), (right, left)):
            name = name.lower() if "@" in name else re.sub(r"[ -](?=[a-z]+$)", "_", name.lower())
            base, at, _ = name.partition("@")
            if equals and base in (TRANSLATABLE + SPOKEN if at else FIELDS):
                chosen[name] = heading
                break
        else:
            raise InvalidError(
                f"--column {option!r} is not understood. Write FIELD=HEADING, where FIELD is one "
                f"of {', '.join(FIELDS)}, or a translation such as title@it."
            )
    return chosen


def map_columns(
    headings: Sequence[str], chosen: Mapping[str, str], *, public: bool = False
) -> list[tuple[int, str]]:
    """The position of each column and its field. A column may feed several, or be an extra.

    `public` says that the source is published already, so that no heading is too vague.
    """
    squeezed = [squeeze(heading) for heading in headings]
    pairs = [
        (headings.index(heading) if heading in headings else squeezed.index(squeeze(heading)), name)
        for name, heading in chosen.items()
        if heading and squeeze(heading) in squeezed
    ]
    used = {at for at, _ in pairs}
    guesses = [(*known, at) for at, text in enumerate(headings) if (known := recognize(text))]
    best: dict[str, int] = {}
    trusted = public or is_our_own(headings)
    for name, rank, at in sorted(guesses):
        # Whoever publishes the Description column means its translations too.
        asked = trusted or chosen.get(name.partition("@")[0])
        if name in chosen or at in used or (is_vague(headings[at]) and not asked):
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
