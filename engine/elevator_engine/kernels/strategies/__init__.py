"""The built-in dispatch and reposition strategies."""
