"""The tick. Everything here compiles, allocates nothing, and also runs as plain Python."""
