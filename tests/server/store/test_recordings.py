from artglance_server.catalogue.purging import purge_works
from artglance_server.catalogue.recordings import add_recording, recording_file
from artglance_server.demo_guide import recording
from artglance_server.store import Change
from tests.server.samples import add


def speak(store, painting_id, language, **more):
    name = add_recording(store, painting_id, recording(language))
    with store.write() as writer:
        writer.update(painting_id, {"audio": name, **more})
    return name


def purge(store, painting_id):
    work = store.get(painting_id).work
    with store.write() as writer:
        writer.remove(painting_id)
    purge_works(store, [work])


def test_a_purge_erases_a_recording_unless_another_painting_has_it(store):
    add(store, "a", 1)
    add(store, "b", 2)
    name = speak(store, "a", "en")
    with store.write() as writer:
        writer.update("b", {"audio": name})
    purge(store, "a")
    assert recording_file(store, name).read_bytes() == recording("en")
    purge(store, "b")
    assert store.recordings.read_all([name]) == {}
    files = (path for path in store.settings.data.rglob("*") if path.is_file())
    assert not any(recording("en")[2000:2100] in path.read_bytes() for path in files)


def test_a_merge_passes_on_a_number_but_no_transcript_of_another_recording(store):
    add(store, "a", 1, label_number=5, close_ups=True)
    add(store, "b", 2, close_ups=False)
    speak(store, "a", "en", transcript="Night")
    name = speak(store, "b", "it")
    with store.write() as writer:
        merged = writer.merge("a", "b").fields
    assert (merged.audio, merged.transcript) == (name, "")
    assert (merged.label_number, merged.close_ups) == (5, False)
    assert store.history.undo(None, Change()).kept == []
    assert [record.fields.label_number for record in store.records()] == [5, None]
