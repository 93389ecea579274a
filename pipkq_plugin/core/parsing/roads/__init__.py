"""What a road layer's columns mean: who may use each line, which way, and how fast."""
