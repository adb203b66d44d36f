"""Benchmarks against peers. docs/performance.md says how to run them."""
