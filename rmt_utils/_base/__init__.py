"""Types, input rules, memory limits and messages, which all the rest builds on."""

# ruff: noqa: I001
from numpy.typing import ArrayLike

from .classes import class_index
from .inputs import as_array, as_count, as_counts, as_flag, as_floats, as_labels, as_nonnegative
from .inputs import as_samples, as_scalar, as_targets, as_weights, as_width, broadcast, holds_text
from .inputs import column_names, require_choice, require_same_rows
from .memory import blocks, require_memory
from .messages import progress, warn
from .samples import originals, squared_norms, warn_of_scale
from .types import Array, Errors, Seed
