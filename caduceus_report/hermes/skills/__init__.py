"""Skill folders and everything that Hermes keeps about them."""
