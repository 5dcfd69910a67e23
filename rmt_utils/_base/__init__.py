"""Types, input rules, memory limits and messages, which all the rest builds on."""

from .memory import blocks, require_memory
from .messages import progress, warn
from .types import Array, Errors, Seed

__all__ = ["Array", "Errors", "Seed", "blocks", "progress", "require_memory", "warn"]
