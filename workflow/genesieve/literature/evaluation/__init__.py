"""Hold rows out, and score what is predicted for them."""
