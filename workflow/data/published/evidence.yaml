# Genes that change in colon tumours, have clinical evidence in CIViC, or lie in conserved modules.
published_colon_cancer:
  studies:
    - expression/published_colon
    - literature/published_civic
    - alignment/published_five_species
