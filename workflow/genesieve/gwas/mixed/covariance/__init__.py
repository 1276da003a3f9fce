"""The linear algebra of a mixed model, with an n x n matrix or without one."""
