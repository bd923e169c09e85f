"""Recipes: functions from a random generator to a scene, with their options and splits."""
