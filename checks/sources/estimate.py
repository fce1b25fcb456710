"""A fast estimate of Claude's token counts."""

_BYTES_PER_TOKEN = {"current": 2.4, "legacy": 3.4}


def estimate_tokens(data: bytes, vocabulary: str) -> int:
    return max(round(len(data) / _BYTES_PER_TOKEN[vocabulary]), 1) if data else 0
