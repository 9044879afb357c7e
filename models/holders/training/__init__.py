"""Trains the English taggers. Only this needs the `train` extra."""
