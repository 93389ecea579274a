"""Stage 1: complete preferences from association rules (PCAR)."""
