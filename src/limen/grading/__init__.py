"""Checking many networks against one specification, with a fair mark for each."""
