"""Activations, and the kernel Φ that each induces."""
