"""The Network type: what it holds, and what it computes. Read `network.py` first."""
