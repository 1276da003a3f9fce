"""Find variants in running text, and give each one name however it is written."""
