"""Stage 3: select places for each group (RAR, then kNN)."""
