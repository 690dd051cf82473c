"""Whether a work is flat or in the round, and so how its pictures are indexed."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from artglance.arrays import Image
from artglance.methods import Method
from artglance.painting import needs_close_ups
from artglance.reference import Reference
from artglance_server.fields import PaintingFields, fold

Shape = Literal["flat", "round"]
ShapeSource = Literal["curator", "classification", "pictures"]

# The headings under which collection systems say what kind of thing a work is. Any ending counts,
# so "Dublin Core:Type" does.
_KIND_HEADING = re.compile(
    r"""(?: classifica[tzc]ions?(?:titles?)? | classifica(?:zione|cao|tie) | clasificacion
        | klassifikation | object(?:name|type|category|naam|categorie|soort)s?
        | (?:art)?worktype(?:title)? | ^(?:dublincore|dc|dcterms)?type | ^categor(?:y|ies?|ia)
        | objekt(?:art|typ|bezeichnung|name) | gattung | sachbegriff
        | denomination | domaine | typed?(?:objet|oeuvre) | tipologia | ^oggetto | definizione
        | tipod[ei](?:objeto|obra|oggetto|opera) | ^objeto
    )(?:txt|vrt|voc|en|de|fr|it|es|nl)?$""",
    re.VERBOSE,
)
# Each line is English, German, French, Italian, Spanish and Portuguese, then Dutch.
_FLAT = """painting drawing print photograph photo poster watercolor watercolour pastel miniature
    etching engraving lithograph woodcut collage tapestry textile carpet manuscript map icon tile
    fresco mural mosaic altarpiece triptych diptych scroll design study sketch papyrus
    gemalde malerei zeichnung druck grafik druckgrafik fotografie plakat aquarell fliese entwurf
    peinture tableau dessin estampe gravure photographie affiche tapisserie carreau
    dipinto dipinti pittura disegno disegni stampa stampe incisione fotografia affresco arazzo
    pintura cuadro dibujo desenho estampa grabado gravura tapiz azulejo
    schilderij tekening prent foto tegel wandtapijt"""
_ROUND = """sculpture statue statuette statuary bust figurine torso vase vessel jar jug bowl cup
    amphora urn ewer bottle teapot pitcher chalice goblet krater kylix lekythos hydria beaker
    tankard mask helmet armor armour furniture chair cabinet clock casket reliquary sarcophagus
    netsuke candlestick
    skulptur plastik kleinplastik bildhauerei standbild buste gefass krug kanne schale pokal mobel
    cruche mobilier meuble
    scultura sculture statua statuetta busto vaso vasi anfora brocca coppa
    escultura estatua estatuilla estatueta jarra jarron vasija mueble
    sculptuur sculpturen beeld beeldhouwwerk beeldhouwkunst standbeeld borstbeeld beeldje vaas
    vazen kruik meubel"""
_SHAPES: dict[str, Shape] = {}
_SHAPES.update(dict.fromkeys(_ROUND.split(), "round"))
_SHAPES.update(dict.fromkeys(_FLAT.split(), "flat"))
_PLURALS = ("", "s", "es", "e", "n", "en", "ken")


class Indexing(NamedTuple):
    """How a reference's features are extracted."""

    shape: Shape = "flat"
    close_ups: bool = False

    @property
    def name(self) -> str:
        """As it is stored. Blank for the usual way."""
        return ".".join(["round"] * (self.shape == "round") + ["close-ups"] * self.close_ups)

    @classmethod
    def named(cls, name: str) -> "Indexing":
        return cls("round" if "round" in name else "flat", "close-ups" in name)

    def extract(self, method: Method, pixels: Image) -> Reference:
        return method.extract(pixels, self.shape, self.close_ups)


USUAL = Indexing()


def shape_of(
    fields: PaintingFields, look_round: Iterable[bool | None]
) -> tuple[Shape, ShapeSource]:
    """One picture that looks round is enough, since photos taken in a gallery never do."""
    if fields.shape:
        return fields.shape, "curator"
    if named := shape_in(fields.extra):
        return named, "classification"
    return "round" if any(look_round) else "flat", "pictures"


def indexing_of(fields: PaintingFields, look_round: Iterable[bool | None] = ()) -> Indexing:
    close_ups = needs_close_ups(fields.close_ups, fields.dimensions)
    return Indexing(shape_of(fields, look_round)[0], close_ups)


def shape_in(extra: Mapping[str, str]) -> Shape | None:
    """What a classification or an object name says. A "Drawing" of a "Vase" is flat."""
    said = {shape for name, text in extra.items() if _names_kind(name) for shape in _said(text)}
    return "flat" if "flat" in said else "round" if said else None


@lru_cache(4096)
def _names_kind(heading: str) -> bool:
    return bool(_KIND_HEADING.search(re.sub(r"[\W_]", "", fold(heading))))


@lru_cache(4096)
def _said(text: str) -> set[Shape]:
    words = re.findall(r"\w+", fold(text[:500]))
    stems = {word.removesuffix(ending) for word in words for ending in _PLURALS}
    return {_SHAPES[stem] for stem in stems & _SHAPES.keys()}
