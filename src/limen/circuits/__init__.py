"""The working forms of Boolean logic: gates, threshold graphs and truth tables."""
