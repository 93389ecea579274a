"""Choosing sites on a plain cost matrix: a search for good ones, and a proof of how good."""
