"""Finds the references that a document makes, and the words around them."""
