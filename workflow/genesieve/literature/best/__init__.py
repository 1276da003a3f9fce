"""The `best` classifier: features of papers and variants, a stacked learner, and its evidence."""
