"""The ways to make a region from threshold units."""
