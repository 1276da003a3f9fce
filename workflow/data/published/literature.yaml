# CIViC's curated evidence statements (CC0), classed by their significance.
published_civic:
  civic: resources/downloads/civic/evidence-2026-05.tsv
  pmi_terms:
    - [T790M, resistance]
    - [V600E, vemurafenib]
    - [V600E, imatinib]
    - [KRAS, cetuximab, colorectal cancer]
