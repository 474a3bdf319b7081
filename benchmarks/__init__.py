"""Measurements of speed and quality. `python -m benchmarks` runs the timings."""
