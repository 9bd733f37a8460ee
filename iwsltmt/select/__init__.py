"""Choosing the pairs of a large pool that suit a domain."""
