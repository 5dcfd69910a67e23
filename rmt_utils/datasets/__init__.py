"""The data that the book uses."""

from ._eeg import load_bonn_eeg
from ._shipped import load_figure2_data, load_mnist, load_published

__all__ = ["load_bonn_eeg", "load_figure2_data", "load_mnist", "load_published"]
