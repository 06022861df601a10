"""The fast ways to run a network. `network/reference.py` defines what they must give."""
