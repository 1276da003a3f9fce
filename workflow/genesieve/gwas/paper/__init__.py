"""Repeat the MendelIHT paper, and judge its claims."""
