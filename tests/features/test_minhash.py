"""Stored fingerprints are datasketch's MinHash, though they are made without it."""

import numpy as np
from datasketch import MinHash

from blogquality.analysis.similarity.fingerprint import PERMUTATIONS, SCHEME, Fingerprint, _shingles


def test_minhash_is_that_of_datasketch():
    text = [f"word{n}" for n in range(1_200)]
    sketch = MinHash(PERMUTATIONS, seed=1, hashfunc=int, scheme=SCHEME)
    sketch.update_batch((_shingles(text) >> np.uint64(32)).tolist())
    assert Fingerprint.of([text]).values.tolist() == sketch.hashvalues.tolist()
