"""Repeat what was published about FUSE, and judge its claims."""
