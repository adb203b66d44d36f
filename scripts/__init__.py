"""Helpers for setting up."""
