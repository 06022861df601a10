"""Properties as people type them, and as VNN-LIB files."""
