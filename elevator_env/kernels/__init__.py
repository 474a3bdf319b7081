"""The compiled part of the environments: stepping, observations and features."""
