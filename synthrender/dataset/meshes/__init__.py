"""Subjects as mesh files."""
