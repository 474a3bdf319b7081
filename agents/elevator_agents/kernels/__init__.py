"""Learned policies, compiled."""
