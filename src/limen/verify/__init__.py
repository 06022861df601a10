"""Deciding whether a network meets a specification: the driver, and the provers."""
