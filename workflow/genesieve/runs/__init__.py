"""What a run does around the analyses: settings, freshness, provenance and the terminal."""
