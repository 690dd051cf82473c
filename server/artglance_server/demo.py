"""The demo's small museum: generated paintings, and visitors' photos of them."""

from pathlib import Path
from typing import Any

import numpy as np

from artglance.arrays import Image
from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint, subject
from artglance.simulation.photos import CameraConditions, simulate
from artglance_server import demo_guide
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.store import Store
from artglance_server.store.keys import Role, digest_of

_SIDE = 1024
_WALLS = ((70, 98, 112), (150, 66, 56), (176, 168, 150), (78, 104, 88))
_LANGUAGES = demo_guide.LANGUAGES[1:]
# By seed: the title in English, then in each of _LANGUAGES.
_TITLES = {
    13: ("Harbour under a Pale Moon", "Port sous une lune pâle", "Porto sotto una luna pallida"),
    21: ("Morning at the Quay", "Matin sur le quai", "Mattino sulla banchina"),
    9: ("Red Sky, Three Sails", "Ciel rouge, trois voiles", "Cielo rosso, tre vele"),
    8: ("Poplars in Late Summer", "Peupliers en fin d’été", "Pioppi a fine estate"),
    4: ("Violet Hills", "Collines violettes", "Colline viola"),
    20: ("The Lake Farm", "La ferme du lac", "La cascina sul lago"),
    2: ("Flowers in a Yellow Vase", "Fleurs dans un vase jaune", "Fiori in un vaso giallo"),
    14: ("Spring Bouquet", "Bouquet de printemps", "Mazzo di primavera"),
    22: ("Still Life in Crimson", "Nature morte cramoisie", "Natura morta in cremisi"),
    3: ("Composition with Rings", "Composition aux anneaux", "Composizione con anelli"),
    15: ("Crossing Lines", "Lignes croisées", "Linee incrociate"),
    19: ("Carnival", "Carnaval", "Carnevale"),
}
# By subject: the room, then the description in the same languages.
_ROOMS = {
    "harbour": (
        "Harbours",
        "Tall houses crowd the quay, and the water gives them back a shade darker. "
        "The town is invented: every roof, window and sail was drawn by chance.",
        "De hautes maisons se pressent sur le quai, et l’eau les renvoie un ton plus sombre. "
        "La ville est imaginaire : chaque toit, chaque fenêtre, chaque voile naît du hasard.",
        "Case alte si affollano sulla banchina e l’acqua le restituisce un tono più scuro. "
        "La città è inventata: ogni tetto, finestra e vela nasce dal caso.",
    ),
    "landscape": (
        "Landscapes",
        "Ridge follows ridge in flat bands of colour, paler as they near the sky.",
        "Les crêtes se suivent en aplats de couleur, plus pâles à l’approche du ciel.",
        "I crinali si susseguono in campiture piatte, più chiare verso il cielo.",
    ),
    "flowers": (
        "Still lifes",
        "Quick dabs make the petals, and the fruit on the table catches the same light.",
        "Des touches vives font les pétales, et les fruits prennent la même lumière.",
        "Tocchi rapidi formano i petali, e la frutta sul tavolo coglie la stessa luce.",
    ),
    "composition": (
        "Abstraction",
        "Bars, rings and wedges are laid from large to small along one slanting axis.",
        "Barres, anneaux et triangles se posent du plus grand au plus petit sur un axe oblique.",
        "Barre, anelli e cunei si dispongono dal più grande al più piccolo su un asse obliquo.",
    ),
}


def _fields(seed: int, number: int, picture: Image) -> dict[str, Any]:
    room, *descriptions = _ROOMS[subject(seed)]
    guide = demo_guide.texts(seed, subject(seed))
    english, *others = (
        {"title": title, "description": description, **more}
        for title, description, more in zip(_TITLES[seed], descriptions, guide, strict=True)
    )
    return english | {
        "artist": "Artglance workshop",
        "medium": "Generated picture",
        "room": room,
        "dimensions": f"{picture.shape[0] // 10} × {picture.shape[1] // 10} cm",
        "label_number": number,
        "details": demo_guide.details(seed),
        "credit": "Painted for the Artglance demo",
        "translations": dict(zip(_LANGUAGES, others, strict=True)),
    }


def photograph(picture: Image, seed: int) -> Image:
    """The picture in a gilt frame, as a visitor's camera sees it."""
    mouldings = [(5, (70, 52, 26)), (9, (214, 178, 104)), (26, (168, 128, 62)), (7, (92, 68, 32))]
    for width, colour in mouldings:
        framed = np.full(np.add(picture.shape, (2 * width, 2 * width, 0)), colour, np.uint8)
        framed[width:-width, width:-width] = picture
        picture = framed
    rng = np.random.default_rng(seed)
    conditions = CameraConditions(
        fill=0.6, yaw=rng.uniform(-35, 35), pitch=6, roll=rng.uniform(-4, 4)
    )
    down, across = np.mgrid[-0.8:1.2:48j, -1:1:64j]
    spotlight = 0.6 + 0.7 * np.exp(-2 * (across**2 + down**2))
    wall = (spotlight[..., None] * _WALLS[seed % len(_WALLS)]).astype(np.uint8)
    return simulate(picture, conditions, rng, (1280, 960), wall).photo


def hang(store: Store, photos: Path) -> list[Path]:
    """Add whichever paintings and photos are missing. Returns the photos."""
    photos.mkdir(exist_ok=True)
    paths = []
    with store.write() as writer:
        for number, seed in enumerate(_TITLES, 1):
            painting_id, picture = f"demo-{number:02}", paint(seed, _SIDE)
            if writer.get(painting_id) is None:
                prepared = [prepare_pixels(picture, store.method.name)]
                fields = _fields(seed, number, picture)
                writer.add(painting_id, fields, prepared, demo_guide.recordings())
            paths.append(path := photos / f"{painting_id}.jpg")
            if not path.exists():
                path.write_bytes(encode_jpeg(photograph(picture, seed)))
    return paths


def kept_key(store: Store, data: Path, role: Role) -> str:
    """A key that is the same in every run, so that open pages go on working."""
    path = data / f"{role}.key"
    path.touch(0o600)
    if digest_of(path.read_bytes()) not in {key.digest for key in store.keys.all()}:
        path.write_text(store.keys.create(f"Demo {role}", role)[1])
    return path.read_text()
