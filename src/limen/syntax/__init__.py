"""Networks and formulas as text, and networks as files."""
