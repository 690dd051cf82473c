"""The demo's guide: picture descriptions, details, and a recording in each language.

The recordings are the transcripts below, spoken by eSpeak NG.
"""

from pathlib import Path
from typing import Any

from artglance_server.store.recordings import name_for

LANGUAGES = ("en", "fr", "it")
"""The first is the demo's own. Texts below come in this order."""

_SPOKEN_FOR = 13  # by seed, as all below
TRANSCRIPTS = (
    "Night falls on the harbour. Find the moon, then look for it again in the water.",
    "La nuit tombe sur le port. Trouvez la lune, puis cherchez-la dans l’eau.",
    "La notte scende sul porto. Trovate la luna, poi cercatela nell’acqua.",
)
_ALT_TEXTS = {
    "harbour": (
        "A row of colourful houses above still water, with sailing boats.",
        "Une rangée de maisons colorées au bord d’une eau calme, avec des voiliers.",
        "Una fila di case colorate sull’acqua calma, con barche a vela.",
    ),
    "landscape": (
        "Bands of hills with scattered trees and small houses.",
        "Des bandes de collines, avec des arbres épars et de petites maisons.",
        "Fasce di colline con alberi sparsi e piccole case.",
    ),
    "flowers": (
        "A round vase of flowers on a table, with fruit beside it.",
        "Un vase rond de fleurs sur une table, avec des fruits à côté.",
        "Un vaso tondo di fiori su un tavolo, con della frutta accanto.",
    ),
    "composition": (
        "Overlapping bars, rings and triangles, crossed by thin black lines.",
        "Des barres, anneaux et triangles superposés, traversés de fines lignes noires.",
        "Barre, anelli e triangoli sovrapposti, attraversati da sottili linee nere.",
    ),
}
# Left, top, right and bottom, then the title and the text.
_DETAILS = {
    13: [
        (
            (0.69, 0.08, 0.85, 0.3),
            ("The moon", "The palest patch of all. It returns at the very bottom, in the water."),
            ("La lune", "La tache la plus pâle. Elle revient tout en bas, dans l’eau."),
            ("La luna", "La macchia più chiara. Ritorna in fondo, nell’acqua."),
        ),
        (
            (0.02, 0.6, 0.21, 0.89),
            ("A late boat", "Two triangles and a dark stroke are enough to make it sail."),
            ("Un bateau tardif", "Deux triangles et un trait sombre suffisent à le faire voguer."),
            ("Una barca tardiva", "Due triangoli e un tratto scuro bastano a farla navigare."),
        ),
        (
            (0.39, 0.3, 0.53, 0.6),
            ("The blue house", "It stands out among its warm neighbours. Someone is still awake."),
            ("La maison bleue", "Elle tranche sur ses voisines. Quelqu’un veille encore."),
            ("La casa azzurra", "Spicca tra le vicine dai toni caldi. Qualcuno è ancora sveglio."),
        ),
    ],
    8: [
        (
            (0.15, 0.83, 0.29, 0.97),
            ("The white cottage", "It is so small that the poplars become giants."),
            ("La maisonnette blanche", "Si petite que les peupliers deviennent des géants."),
            ("La casetta bianca", "Così piccola che i pioppi diventano giganti."),
        )
    ],
    2: [
        (
            (0.65, 0.76, 0.9, 0.93),
            ("Two fruits", "One white dab on each tells where the light comes from."),
            ("Deux fruits", "Une touche blanche sur chacun dit d’où vient la lumière."),
            ("Due frutti", "Un tocco bianco su ciascuno dice da dove viene la luce."),
        )
    ],
}


def recording(language: str) -> bytes:
    return Path(__file__).with_name(f"{language}.mp3").read_bytes()


def recordings() -> dict[str, bytes]:
    return {name_for(data): data for data in map(recording, LANGUAGES)}


def texts(seed: int, subject: str) -> list[dict[str, str]]:
    """A painting's own, in each language."""
    spoken = zip(recordings(), TRANSCRIPTS, strict=True)
    return [
        {"alt_text": alt} | ({"audio": name, "transcript": said} if seed == _SPOKEN_FOR else {})
        for alt, (name, said) in zip(_ALT_TEXTS[subject], spoken, strict=True)
    ]


def details(seed: int) -> list[dict[str, Any]]:
    found = []
    for (left, top, right, bottom), *worded in _DETAILS.get(seed, ()):
        own, *others = ({"title": title, "text": text} for title, text in worded)
        outline = [[left, top], [right, top], [right, bottom], [left, bottom]]
        translations = dict(zip(LANGUAGES[1:], others, strict=True))
        found.append({**own, "outline": outline, "translations": translations})
    return found
