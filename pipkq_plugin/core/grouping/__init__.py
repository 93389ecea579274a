"""Stage 2: group similar neighbours (MCR)."""
