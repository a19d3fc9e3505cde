"""Training: the only part of whenabouts that needs torch."""
