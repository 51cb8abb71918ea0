"""Tests of the AMD targets and of the hip and cuda devices. None needs a GPU."""
