"""Finding the photo in a body, and giving up on one that never comes."""

import asyncio
from contextlib import suppress

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from artglance.errors import ArtglanceError
from artglance_server import limits
from artglance_server.api.middleware import Watchdog
from artglance_server.api.uploads import photo_in
from artglance_server.errors import UploadStalledError

AWKWARD = [b"\r\n", b"--", b"b", b"x", b'Content-Disposition: form-data; name="image"']
contents = st.lists(st.sampled_from(AWKWARD) | st.binary(max_size=8)).map(b"".join)
others = st.lists(
    st.tuples(
        st.sampled_from(["images", "an image", "Image"]),
        st.tuples(st.sampled_from(["image", 'a"; name="image', "; name=image;"]), contents),
    ),
    max_size=3,
)


@given(others, contents, others)
def test_the_photo_is_found_among_any_other_fields(before, photo, after):
    request = httpx.Request("POST", "/", files=[*before, ("image", ("p.jpg", photo)), *after])
    assert photo_in(request.read(), request.headers["content-type"].encode())[0] == photo


@pytest.mark.parametrize(
    "disposition",
    [
        b"Content-Disposition: form-data; name=image; filename=p.jpg; filename*=utf-8''p.jpg",
        b'Content-Type: image/jpeg\r\ncontent-disposition:form-data;NAME="image"',
        b'Content-Disposition: form-data; filename="a;b.jpg"; name="image"\r\nContent-Length: 5',
    ],
)
@pytest.mark.parametrize("preamble", [b"", b"\r\n", b"a preamble\r\n"])
def test_forms_as_other_clients_write_them(preamble, disposition):
    body = preamble + b"--a b\r\n" + disposition + b"\r\n\r\nphoto\r\n--a b--"
    assert photo_in(body, b'Multipart/Form-Data; charset=utf-8; Boundary="a b"')[0] == b"photo"


@given(contents)
def test_any_body_gives_a_part_of_itself_or_a_clear_error(body):
    with suppress(ArtglanceError):
        assert photo_in(body, b"multipart/form-data; boundary=b")[0] in body


def test_a_stalled_upload_is_ended():
    async def stall():
        watchdog = Watchdog()
        upload = asyncio.create_task(
            watchdog.receive(asyncio.Event().wait, limits.UPLOAD_STALL_SECONDS)
        )
        await asyncio.sleep(0)
        for _ in range(limits.UPLOAD_STALL_SECONDS):
            watchdog.sweep()
        await asyncio.sleep(0)
        assert not upload.done()
        watchdog.sweep()
        await upload

    with pytest.raises(UploadStalledError):
        asyncio.run(stall())
