"""Instruction lines that maintainers corrected, with the miner and the scorer that use them.

Nothing here imports `checks` or `mcp_server`: a corpus that shared the engine's reading of a
document would also share its blind spots.
"""
