"""Make one artist field from a collection system's names, roles, prefixes and suffixes."""

import re
from dataclasses import dataclass
from functools import lru_cache

from artglance_server.fields import fold

_NOT_A_MAKER = re.compile(
    r"sitter|subject|dedicatee|patron|former(?!ly)|previous(?!ly)|owner|donor|lender|depicted"
    r"|dargestellt|besitzer|auftraggeber|stifter"
)
# Roles that change whose work it is. To drop one would put a wrong name on the card.
_QUALIFIER = re.compile(
    r"""\b(after|attrib\w*|attr|ascribed|workshop|studio|circle|school|follower|manner|style|imitator
    |imitation|inspired|based|influenced|copied
    |copy|pupil|assistant|associate|possibly|probably|perhaps|formerly|pseudo|forgery|nach|kopie
    |zugeschrieben|zuschreibung|werkstatt|umkreis|umfeld|schule|nachfolge\w*|nachahmer|art\ de[rs]
    |apres|atelier|entourage|ecole|suiveur|maniere|copie|da|copia|bottega|cerchia|scuola|seguace
    |maniera|ambito|atribuid[oa]|taller|circulo|escuela|seguidor|segun|naar|toegeschreven|omgeving
    |navolger|werkplaats)\b""",
    re.VERBOSE,
)
_WANTS_OF = re.compile(
    r"workshop|studio|circle|school|follower|manner|style|imitat(or|ion)|pupil|assistant|associate"
)
# Roles that say only how the work was made.
_TRADES = fold("""artist artists maker creator painter printmaker engraver etcher lithographer
    sculptor draftsman draughtsman designer photographer printer publisher author architect
    manufacturer illustrator woodcutter künstler künstlerin maler malerin stecher radierer zeichner
    bildhauer verleger drucker hersteller artiste peintre graveur dessinateur sculpteur éditeur
    pittore incisore scultore pintor grabador escultor schilder prentmaker tekenaar""").split()
_ROLE_AFTER_NAME = re.compile(r"(.+?)\s*(?:\(([^()]+)\)|,\s*([^,()]+))")
_MORE_THAN_A_NAME = re.compile(r"[|;^(]|,\s*[^\sA-Z]")
_LIFE = re.compile(r"\s*\([^()]*\d[^()]*\)$")
_ROLE_STEMS = {"issu": "publ", "writ": "auth", "afte": "arti", "attr": "arti", "abou": "subj"}


@dataclass
class Maker:
    name: str
    role: str = ""
    born: float = float("inf")
    prefix: str = ""
    suffix: str = ""

    def __str__(self) -> str:
        prefix = self.prefix or qualifier_in(self.role)
        said = fold(self.name).startswith(f"{fold(prefix)} ")
        gap = "" if self.suffix.startswith(",") else " "
        return f"{'' if said else prefix} {self.name}{gap}{self.suffix}".strip()


@lru_cache(maxsize=1024)
def qualifier_in(role: str) -> str:
    """The words of a role that belong before the name: "after" of "printmaker, after"."""
    parts = [part.strip() for part in re.split(r"[,;/()]", role) if _QUALIFIER.search(fold(part))]
    words = " ".join(word for word in " ".join(parts).split() if fold(word) not in _TRADES)
    if fold(words) in ("attributed", "ascribed"):
        return f"{words} to"
    return f"{words} of" if _WANTS_OF.fullmatch(fold(words)) else words


def without_life(name: str) -> str:
    """Less a final "(Dutch, 1606-1669)"."""
    return _LIFE.sub("", name)


def join_makers(makers: list[Maker]) -> str:
    """Sitters, donors and former owners are left out, unless nobody else is named."""
    named = [maker for maker in makers if maker.name]
    shown = [maker for maker in named if not _NOT_A_MAKER.search(maker.role.lower())] or named
    return "; ".join(dict.fromkeys(map(str, shown)))


def split_names(text: str) -> list[str]:
    if "|" not in text and "^" not in text:
        return [text.strip()]
    return [part.strip().replace(r"\|", "|") for part in re.split(r"(?<!\\)\||\^\^", text)]


def _beside(text: str, count: int) -> list[str]:
    parts = split_names(text)
    return parts if len(parts) == count else [""] * count


def _read_name(text: str) -> Maker:
    """Some systems write the role behind the name: "A (after)", "A (Dutch, 1606-69), etcher"."""
    if found := _ROLE_AFTER_NAME.fullmatch(text):
        role = found[2] or found[3]
        words = set(re.findall(r"\w+", _QUALIFIER.sub("", fold(role))))
        # "Hall, Painter" may be a name. A role after a comma is in small letters.
        is_role = any(map(str.isalpha, role)) if found[2] else role.islower()
        if is_role and words <= {*_TRADES, "to", "of", "by", "d", "and"}:
            return Maker(without_life(found[1]), role)
    return Maker(text)


@lru_cache(maxsize=4096)
def artist_line(
    names: str, prefixes: str = "", suffixes: str = "", roles: str = "", born: str = ""
) -> tuple[str, bool]:
    """The line, and whether it is certain whom each prefix, suffix and role belongs to."""
    if not (prefixes or suffixes or roles or _MORE_THAN_A_NAME.search(names)):
        return names, True
    if "|" not in names and ";" in names:
        names, prefixes, suffixes, roles = (
            re.sub(r";(?![^(]*\))", "|", text) for text in (names, prefixes, suffixes, roles)
        )
    makers = [_read_name(name) for name in split_names(names)]
    count = len(makers)
    columns = (_beside(text, count) for text in (roles, born, prefixes, suffixes))
    for maker, role, year, prefix, suffix in zip(makers, *columns, strict=True):
        maker.role = ", ".join(filter(None, [maker.role, role]))
        maker.prefix, maker.suffix = prefix, suffix
        maker.born = int(year) if year.isdecimal() else maker.born
    # Some exports drop the empty entries, which leaves fewer prefixes or roles than names.
    loose = split_names(prefixes) if len(split_names(prefixes)) != count else []
    if len(split_names(roles)) != count:
        loose += map(qualifier_in, split_names(roles))
    certain = True
    for prefix in filter(None, loose):
        certain &= _place_prefix(prefix, makers)
    if len(split_names(suffixes)) != count:
        # One that starts with a comma is a publisher's town, which is left out.
        for suffix in split_names(suffixes):
            if suffix and not suffix.startswith(","):
                makers[0].suffix, certain = f"{makers[0].suffix} {suffix}".strip(), False
    return join_makers(makers), certain


def _place_prefix(prefix: str, makers: list[Maker]) -> bool:
    """Give "Published by" to the publisher, and "After" to the artist who came first."""
    free = [maker for maker in makers if not maker.prefix]
    stems = [_ROLE_STEMS.get(word[:4], word[:4]) for word in re.findall(r"\w{4,}", prefix.lower())]
    if "desi" in stems and not any("desi" in maker.role.lower() for maker in free):
        stems.append("arch")
    fitting = [maker for maker in free if maker.role[:4].lower() in stems]
    fitting = fitting or [maker for maker in free if maker.role.lower() == "artist"] or free
    if "after" in prefix.lower():
        fitting.sort(key=lambda maker: maker.born)
    if fitting:
        fitting[0].prefix = prefix
    return len(fitting) == 1
