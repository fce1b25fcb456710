"""Looks up each kind of reference in the working tree, and reports those that lead nowhere."""
