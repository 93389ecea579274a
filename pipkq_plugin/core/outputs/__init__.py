"""The outputs that jobs share: their declarations, and their tables."""
