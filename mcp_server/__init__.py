"""How results get out: the stdio server, the command line and the renderers."""

__version__ = "0.1.0"
