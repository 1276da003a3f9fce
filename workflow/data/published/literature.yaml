# CIViC's curated evidence statements (CC0), classed by their significance.
published_civic:
  civic: resources/downloads/civic/evidence-2026-05.tsv
  pmi_terms:
    - [T790M, resistance]
    - [V600E, vemurafenib]
    - [V600E, imatinib]
    - [KRAS, cetuximab, colorectal cancer]

# Five open-access papers: every variant in them, with CancerMine's roles of their genes.
published_papers:
  papers:
    - resources/downloads/papers/PMC5628943.nxml
    - resources/downloads/papers/fimmu-17-1744743.pdf
    - resources/downloads/papers/journal.pbio.1001199.xml
    - resources/downloads/papers/journal.pone.0047391.xml
    - resources/downloads/papers/journal.pone.0138823.xml
  roles: resources/downloads/cancermine/cancermine_collated.tsv
