"""The engine behind textmosaic. Internal: programs should import `textmosaic` instead."""

__version__ = "0.2.0"
