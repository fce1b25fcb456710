"""Made-up credentials. They are generated, so that no scanner finds one in this repository."""

import random
import string


def generated(seed, length=24, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(f"secret {seed}").choices(alphabet, k=length - 3)) + "7Q4"


def traces(secret, text, size=6):
    """The pieces of a secret that a text holds, in any case. A cut secret still leaves some."""
    pieces = {secret[at : at + size].lower() for at in range(len(secret) - size + 1)}
    lowered = text.lower()
    return sorted(piece for piece in pieces if piece in lowered)
