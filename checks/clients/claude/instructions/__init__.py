"""Which instruction files, rules, imports and memory a session loads, and their text as sent."""

from checks.clients.claude.instructions.model import DeadImport, Instruction, Instructions, Trigger
from checks.clients.claude.instructions.walk import load_instructions

__all__ = ["DeadImport", "Instruction", "Instructions", "Trigger", "load_instructions"]
