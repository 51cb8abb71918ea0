"""The kernels of the candle-kernels crate: all compile, and some from each file are run."""
