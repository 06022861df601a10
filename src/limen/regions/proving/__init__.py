"""Deciding whether a network is a region: `provers` has the table, and the rest serves it."""
