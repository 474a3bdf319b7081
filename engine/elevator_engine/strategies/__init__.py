"""Dispatch and reposition strategies, as users hold them. The built-ins' logic is in `kernels`."""
