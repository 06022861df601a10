"""Sounds, pictures and texts as ticks, and a network's outputs in time as words."""
