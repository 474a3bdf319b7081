"""The simulation's memory: what it holds and how kernels and Python reach it."""
