"""Ridge regression on a kernel: one law in the width of the network and the size of its data."""
