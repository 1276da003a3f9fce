published_colon:
  dataset: colon
  annotation: resources/expression/colon_annotation.tsv
  network: {links: resources/expression/string_v12_links.tsv}

published_golden_spike:
  dataset: golden_spike
  normalise: none  # its authors normalised it on the unchanged spike-ins

published_pasilla:
  dataset: pasilla
  covariates: [type]  # single-read and paired-end libraries

published_simulated_study:
  simulation_study: {}
