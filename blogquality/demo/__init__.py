"""A small generated blogosphere on loopback, for `make demo`, the tests and the benchmarks."""
