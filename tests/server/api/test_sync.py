from tests.server.samples import picture


def test_a_download_resumes_only_from_the_same_file(server):
    server.add("a", picture(1))
    whole = server.client.get("/bundle")
    assert whole.headers["ETag"] == f'"{whole.content[-32:-16].hex()}"'
    resume = {"Range": "bytes=100-", "If-Range": whole.headers["ETag"]}
    rest = server.client.get("/bundle", headers=resume)
    assert (rest.status_code, rest.content) == (206, whole.content[100:])
    server.add("b", picture(2))
    newer = server.client.get("/bundle", headers=resume)
    assert (newer.status_code, newer.content) == (200, server.client.get("/bundle").content)
