import hashlib
import zlib

CHUNK_BYTES = 4 * 1024 * 1024

COMPRESSION_LEVEL = 6


def split_stream(stream):
    while chunk := stream.read(CHUNK_BYTES):
        yield chunk


def chunk_id(chunk):
    return hashlib.blake2b(chunk, digest_size=20).hexdigest()


def pack(chunk):
    """Photos and archives do not shrink, so those are stored as they are."""
    squeezed = zlib.compress(chunk, COMPRESSION_LEVEL)
    return b"z" + squeezed if len(squeezed) < len(chunk) * 0.95 else b"r" + chunk


def unpack(blob):
    return zlib.decompress(blob[1:]) if blob[:1] == b"z" else blob[1:]
