"""What a study finds: orthologs, conserved and predicted interactions, complexes and GO terms."""
