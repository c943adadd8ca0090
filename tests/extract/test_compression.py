import gzip
import zlib
from random import Random

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.errors import Refusal
from blogquality.extract.compression import decompress, zstd
from blogquality.storage import warc
from blogquality.storage.capture import Capture

from support import prose

FRAMED = {"gzip": gzip.compress, "deflate": zlib.compress, "zstd": zstd.compress}
CODINGS = [
    *FRAMED.items(),
    ("br", lambda data: brotli.compress(data, quality=1)),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("deflate", gzip.compress),
    ("", gzip.compress),
    ("gzip, identity, br", lambda data: brotli.compress(gzip.compress(data), quality=1)),
]
LONG = prose(1, 6000).encode() + Random(1).randbytes(400_000).hex().encode()


@pytest.mark.parametrize(("coding", "compress"), CODINGS)
def test_a_stream_that_is_cut_anywhere_is_refused(coding, compress):
    text = prose(2, 40).encode()
    whole = compress(text)
    assert decompress(whole, coding, len(text) + 99) == text
    for end in range(1, len(whole)):
        with pytest.raises(Refusal, match="ends too soon") as caught:
            decompress(whole[:end], coding, 9999)
        assert caught.value.temporary
        assert text.startswith(decompress(whole[:end], coding, 9999, partial=True))


@pytest.mark.parametrize(("coding", "compress"), CODINGS[:4])
def test_the_part_that_there_is_can_be_had(coding, compress):
    whole = compress(LONG)
    cut = whole[: len(whole) * 3 // 4]
    part = decompress(cut, coding, 2**21, partial=True)
    assert LONG.startswith(part) and len(part) > len(LONG) // 2
    assert len(decompress(cut, coding, 1000)) > 1000
    block = f"HTTP/1.1 200 OK\r\nContent-Encoding: {coding}\r\n\r\n".encode() + cut
    assert Capture.of_record(warc.Record({"WARC-Date": "2024-01-01"}, block, 0, 0)).body == part


@given(st.sampled_from(list(FRAMED)), st.lists(st.binary(), min_size=1), st.booleans())
def test_frames_are_read_one_after_another(coding, parts, has_tail):
    body = b"".join(map(FRAMED[coding], parts))
    assert decompress(body + b"\r\n" * has_tail, coding, 9999, partial=True) == decompress(
        b"".join(parts), "", 9999, partial=True
    )
    with pytest.raises(Refusal):
        decompress(body + FRAMED[coding](b"more")[:1], coding, 9999)


def test_many_frames_are_read_and_bounded():
    assert decompress(gzip.compress(b"ab") * 1000, "gzip", 9999) == b"ab" * 1000
    assert len(decompress(zstd.compress(b"ab") * 1000, "zstd", 99)) == 100
    skipped = b"\x50\x2a\x4d\x18\x02\0\0\0xy"
    assert decompress(skipped + zstd.compress(b"a") + skipped, "zstd", 99) == b"a"
    with pytest.raises(Refusal, match="more than 20,000 frames"):
        decompress(gzip.compress(b"") * 20_001, "gzip", 99)
