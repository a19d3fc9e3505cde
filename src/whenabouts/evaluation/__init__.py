"""Metrics and benchmarks, run through the shipped pipeline."""
