"""Repeat the gene shaving paper, and judge its claims."""
