"""Random streams named for their purpose, so that job order never changes a number."""

import hashlib
import json


def derive_seed(seed: int, *names: str | int) -> int:
    """A 32-bit seed, the widest that scikit-learn takes, for the stream called ``names``."""
    digest = hashlib.sha256(json.dumps([seed, *names]).encode()).digest()
    return int.from_bytes(digest[:4], "little")
