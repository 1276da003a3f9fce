# Heterogeneous stock mice (Valdar et al. 2006), whose traits are columns of the .fam.
published_mice: &mice
  genotypes: resources/downloads/mouse/mouse_hs1940.bed
  traits:
    - { name: CD8, column: PHENO1 }
    - { name: MCH, column: PHENO6 }
  covariates: [sex]
  autosomes: 19

# The control: MendelIHT's own model, which takes the mice to be unrelated.
published_mice_plain:
  <<: *mice
  kinship: none
  max_k: 50

# The simulation tables of Chu et al. 2020, at full size.
published_simulated_methods:
  simulation_study: { compare: methods }

published_simulated_grouping:
  simulation_study: { compare: grouping }
