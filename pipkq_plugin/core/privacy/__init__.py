"""Stage 4: differential privacy."""
