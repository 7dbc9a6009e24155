import io

from stash.chunks import CHUNK_BYTES, chunk_id, pack, split_stream, unpack


def test_a_long_stream_is_split():
    assert len(list(split_stream(io.BytesIO(bytes(CHUNK_BYTES + 1))))) == 2


def test_a_packed_chunk_comes_back():
    assert unpack(pack(b"abc" * 100)) == b"abc" * 100


def test_equal_chunks_share_an_id():
    assert chunk_id(b"abc") == chunk_id(b"abc")
