"""What the benchmarks share: building, running, statistics and printing."""
