"""Repeat the article's classifier, and judge its claims."""
