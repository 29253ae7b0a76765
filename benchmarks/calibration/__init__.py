"""Seeded simulations of the decision rule's error rates."""
