"""A small simulated warehouse, with the configuration that analyses it."""

from abtransforms.demo.folder import write_demo

__all__ = ["write_demo"]
