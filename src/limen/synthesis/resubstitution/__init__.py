"""Simulation-guided resubstitution: a local search for smaller or shallower threshold networks."""
