"""Gymnasium environments over the elevator engine."""
