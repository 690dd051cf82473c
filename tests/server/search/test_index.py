import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from artglance_server.search import index
from artglance_server.search.postings import Kind, Segment
from artglance_server.search.text_search import TextSearch
from artglance_server.search.tokens import edits_allowed
from tests.server.samples import prepared

WORKS = {
    "SK-A-2344": ("The Milkmaid", "Johannes Vermeer"),
    "1975.1.180": ("Wheat Field with Cypresses", "Gogh, Vincent van"),
    "1975.11.80": ("Venus and Adonis", "Titian"),
    "RF 1961/1": ("Le Déjeuner sur l'herbe", "Édouard Manet"),
    "Инв. 7": ("Чёрный квадрат", "Казимир Малевич"),
    "m1": ("Nymphéas", "Claude Monet"),
    "v1": ("Venus", "Lucas Cranach"),
    "h1": ("神奈川沖浪裏", "葛飾北斎"),
    "k1": ("Sommeraften på Skagen", "P. S. Krøyer"),
}


@pytest.fixture(scope="module")
def museum(catalogue):
    for painting_id, (title, artist) in WORKS.items():
        catalogue.add(painting_id, title=title, artist=artist, room="1")
    catalogue.add("t1", title="The Kiss", room="2", translations={"it": {"title": "Il bacio"}})
    catalogue.add("secret", title="Stolen Concert", artist="Johannes Vermeer", hidden=True)
    catalogue.add("loan", title="Returned Loan", show_until="2001-01-01")
    catalogue.add("gift", title="Gift", extra={"Donor": "Rothschild"})
    return catalogue


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("milkmaid", "SK-A-2344"),
        ("vermer milkmiad", "SK-A-2344"),
        ("MILK MAID", "SK-A-2344"),
        ("verm", "SK-A-2344"),
        ("milkna", "SK-A-2344"),
        ("vincent van gogh", "1975.1.180"),
        ("cypresses in a wheat field", "1975.1.180"),
        ("dejeuner edouard", "RF 1961/1"),
        ("kroyer", "k1"),
        ("черный квадрад", "Инв. 7"),
        ("北斎", "h1"),
        ("bacio", "t1"),
        ("monet", "m1"),
        ("manet", "RF 1961/1"),
        ("venus", "v1"),
        ("1975.1.180", "1975.1.180"),
        ("1975.11.80", "1975.11.80"),
        ("1975-11-80", "1975.11.80"),
        ("ska2344", "SK-A-2344"),
        ("SK-A-2434", "SK-A-2344"),
        ("2344", "SK-A-2344"),
        ("rf 196l/1", "RF 1961/1"),
        ("инв 7", "Инв. 7"),
    ],
)
def test_finds(museum, query, first):
    assert museum.search(query)[:1] == [first]


@pytest.mark.parametrize("query", ["", " ", "%", "'; --", "zzzzqq", "the zeppelin", "\0", "\ud800"])
def test_finds_nothing(museum, query):
    assert museum.search(query) == []


def test_more_words_narrow_the_search(museum):
    assert museum.search("venus") == ["v1", "1975.11.80"]
    assert museum.search("venus titian") == ["1975.11.80"]


@pytest.mark.parametrize(
    ("query", "found"), [("stolen", "secret"), ("returned", "loan"), ("rothschild", "gift")]
)
def test_only_admins_find_what_is_private(museum, query, found):
    assert museum.finder.search(query, 5) == ([], 0)
    assert museum.search(query, everything=True) == [found]


def test_a_hidden_painting_does_not_crowd_out_partial_matches(museum):
    assert museum.search("johannes vermeer concert") == ["SK-A-2344"]


def test_filters(museum):
    assert museum.search("the", "2") == ["t1"]
    assert museum.search("vermeer", everything=True, hidden=True) == ["secret"]


def test_follows_any_changes(fresh, monkeypatch):
    monkeypatch.setattr(index, "_RECENT", 5)
    monkeypatch.setattr(index, "_WORTH_SAVING", 0)
    rng, held = random.Random(1), set()
    words = ["amber", "birch", "cedar", "delta"]
    for _ in range(40):
        painting_id, title = f"p{rng.randrange(9)}", " ".join(rng.sample(words, 2))
        with fresh.store.write() as writer:
            if painting_id not in held:
                writer.add(painting_id, {"title": title}, [prepared(0)])
                held.add(painting_id)
            elif rng.random() < 0.3:
                writer.remove(painting_id)
                held.remove(painting_id)
            else:
                writer.update(painting_id, {"title": title, "hidden": rng.random() < 0.3})
        if held and rng.random() < 0.3:
            fresh.store.set_words(fresh.store.get(min(held)).cover_reference, rng.choice(words))
        word = rng.choice(words)
        answers = [fresh.finder.search(word, 4), TextSearch(fresh.store).search(word, 4)]
        if rng.random() < 0.3:  # a damaged copy on disk makes the next one start from the store
            (fresh.store.settings.data / "cache/words.arrays").write_bytes(b"ARTGLANC")
        answers.append(TextSearch(fresh.store).search(word, 4))
        assert answers[0] == answers[1] == answers[2]
        shown = [r for r in fresh.store.records() if not r.fields.hidden]
        texts = [f"{r.fields.title} {r.references[0].words}" for r in shown]
        assert answers[0].total == sum(word in text for text in texts)


def test_an_extra_field_made_private_again_is_no_longer_found(catalogue):
    catalogue.add("baroque", extra={"Period": "Baroque era"})
    head, _, rows, _ = catalogue.store.texts(None)
    before = replace(head, public_fields=("period",))
    was_public = index.WordIndex.of(before, Segment.of(dict(rows), before.public_fields))
    assert was_public.main.hits("era").kinds.tolist() == [Kind.PUBLIC_EXTRA]
    now = was_public.caught_up(catalogue.store)
    assert now.main.hits("era").kinds.tolist() == [Kind.PRIVATE_EXTRA]


short_words = st.text("abcde1ж", min_size=1, max_size=13)


@given(st.lists(short_words, max_size=30), short_words, st.data())
def test_the_letter_filter_loses_no_near_word(words, term, data):
    cut = data.draw(st.integers(0, len(term)))
    words = [*words, term[:cut] + data.draw(st.text("xyz", max_size=2)) + term[cut + 1 :]]
    blank = {"words": "", "translations": {}, "extra": {}, "hidden": False, "room": ""}
    blank |= {"show_from": None, "show_until": None}
    segment = Segment.of({f"#{at:02}": {**blank, "title": w} for at, w in enumerate(words)}, ())
    hits = segment.hits(term)
    near = {at for at, w in enumerate(words) if w and OSA.distance(w, term) <= edits_allowed(term)}
    assert set(hits.rows[hits.kinds == Kind.TITLE].tolist()) == near
