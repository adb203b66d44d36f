"""Benchmarks against baselines and targets. docs/performance.md says how to run them."""
