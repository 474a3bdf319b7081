"""The elevator simulator."""
