import pytest

from artglance.painting import Painting
from artglance_server.labels.lookup import name_paintings, tells_apart
from artglance_server.labels.parse import LabelText
from artglance_server.runtime.live_collection import load_collection
from artglance_server.search.index import admitting

WORKS = {
    "1975.1.180": ("Wheat Field with Cypresses", "Gogh, Vincent van"),
    "1975.1": ("Irises", "Gogh, Vincent van"),
    "1975.11.80": ("Venus", "Titian"),
    "RF 1961/1": ("Le Déjeuner sur l'herbe", "Édouard Manet"),
    "1518": ("Giove ed Europa", "Robusti Jacopo detto Tintoretto (Venezia 1518 - 1594)"),
    "e023": ("Redentore benedicente", "Bastiani Lazzaro (?) (Venezia 1449 ca. - 1512)"),
    "b1": ("Figura", "Joan Ponç"),
    "h1": ("神奈川沖浪裏", "葛飾北斎"),
}


@pytest.fixture(scope="module")
def named(catalogue):
    for painting_id, (title, artist) in WORKS.items():
        catalogue.add(painting_id, title=title, artist=artist)
    catalogue.add("t1", title="The Kiss", translations={"it": {"title": "Il bacio"}})
    catalogue.add("secret", title="Stolen Concert", hidden=True)
    catalogue.add("loan", title="Returned Loan", show_until="2001-01-01")
    paintings = load_collection(catalogue.store).paintings
    index, admits = catalogue.finder.index(), admitting((), on_view=True)
    return lambda text: set(name_paintings(LabelText(text.split("\n")), index, admits, paintings))


@pytest.mark.parametrize(
    ("label", "ids"),
    [
        ("VINCENT VAN GOGH", {"1975.1.180", "1975.1"}),
        ("Vincent van Gogh\nWheat Field\nwith Cypresses, 1889\nOil on canvas", {"1975.1.180"}),
        ("Vincent van Gogh (1853-1890), Wheat Fie1d wlth Cypreses", {"1975.1.180"}),
        ("wheatfieldwithcypresses", {"1975.1.180"}),
        ("Le Dejeuner sur lherbe", {"RF 1961/1"}),
        ("Tintoretto", {"1518"}),
        ("JoanPonc", {"b1"}),
        ("Il bacio", {"t1"}),
        ("葛飾北斎", {"h1"}),
        ("Purchase, 1975.1.18O", {"1975.1.180"}),
        ("RF1961/1", {"RF 1961/1"}),
        ("Olio su tela, inv. 1518", {"1518"}),
    ],
)
def test_names(named, label, ids):
    assert named(label) == ids


@pytest.mark.parametrize(
    "label",
    [
        "Lazzaro Baldi",
        "Joan",
        "Venezia 1518 - 1594",
        "1518",
        "Oil on canvas, 151.8 × 197.51 cm",
        "151.8",
        "EXIT",
        "Please do not touch the field",
        "Una figura di donna appare tra gli alberi",
        "Stolen Concert",
        "Returned Loan",
    ],
)
def test_names_nothing(named, label):
    assert named(label) == set()


def work(title, painting_id="", artist="Ada Lind", date=""):
    return Painting(painting_id or title[:1], title, artist, date)


@pytest.mark.parametrize(
    ("label", "a", "b", "chosen"),
    [
        ("Ada Lind\nMidnight", work("Midnight"), work("Harbour"), "a"),
        ("Ada Lind\nMidnlght", work("Midnight"), work("Harbour"), "a"),
        ("Ada Lind\nBlue No. 2\nRoom 1", work("Blue No. 1"), work("Blue No. 2"), "b"),
        ("Study III", work("Study II"), work("Study III"), "b"),
        ("Untitled, 1961", work("Untitled", date="1961"), work("Untitled", date="1962"), "a"),
        ("Blue\n1975.1.181", work("Blue", "1975.1.180"), work("Blue", "1975.1.181"), "b"),
        ("Bo Marsh\nVenus", work("Venus"), work("Venus", artist="Bo Marsh"), "b"),
        ("Ada Lind", work("Midnight"), work("Harbour"), ""),
        ("Midnight\nHarbour", work("Midnight"), work("Harbour"), ""),
        ("Blue No. 3", work("Blue No. 1"), work("Red No. 2"), ""),
        ("Blue", work("Blue"), work("Blue II"), ""),
        ("Marino", work("Marina"), work("Marine"), ""),
    ],
)
def test_telling_look_alikes_apart(label, a, b, chosen):
    text = LabelText(label.split("\n"))
    assert "a" * tells_apart(text, a, [b]) + "b" * tells_apart(text, b, [a]) == chosen
