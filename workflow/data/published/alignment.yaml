# The IntAct networks and BLAST hits of NetCoffee's data set, with the ranks of FUSE's paper.
published_five_species:
  networks:
    human: resources/five_species/dataset/1-hs9606.tab
    mouse: resources/five_species/dataset/2-mm10090.tab
    fly: resources/five_species/dataset/3-dm7227.tab
    worm: resources/five_species/dataset/4-ce6239.tab
    yeast: resources/five_species/dataset/5-sc4932.tab
  similarity:
    - resources/five_species/dataset/1-hs9606-2-mm10090.cf
    - resources/five_species/dataset/1-hs9606-3-dm7227.cf
    - resources/five_species/dataset/1-hs9606-4-ce6239.cf
    - resources/five_species/dataset/1-hs9606-5-sc4932.cf
    - resources/five_species/dataset/2-mm10090-3-dm7227.cf
    - resources/five_species/dataset/2-mm10090-4-ce6239.cf
    - resources/five_species/dataset/2-mm10090-5-sc4932.cf
    - resources/five_species/dataset/3-dm7227-4-ce6239.cf
    - resources/five_species/dataset/3-dm7227-5-sc4932.cf
    - resources/five_species/dataset/4-ce6239-5-sc4932.cf
  score: evalue
  annotations:
    human: resources/downloads/go/GO.goa_human_2019.01.29.gz
    mouse: resources/downloads/go/GO.goa_mouse_2019.01.29.gz
    fly: resources/downloads/go/GO.goa_fly_2019.01.29.gz
    worm: resources/downloads/go/GO.goa_worm_2019.01.29.gz
    yeast: resources/downloads/go/71242.S_cerevisiae_ATCC_204508.goa.gz
  ontology: resources/downloads/go/GeneOntology_2019.01.29.obo
  fuse:
    ranks: {human: 80, yeast: 90, fly: 80, mouse: 70, worm: 50}
  sweep: {}

# NAPAbench 2, five networks, duplication-mutation-complementation model, family 1.
published_simulated_napabench:
  networks:
    A: resources/downloads/napabench/A.net
    B: resources/downloads/napabench/B.net
    C: resources/downloads/napabench/C.net
    D: resources/downloads/napabench/D.net
    E: resources/downloads/napabench/E.net
  similarity:
    - resources/downloads/napabench/A-B.sim
    - resources/downloads/napabench/A-C.sim
    - resources/downloads/napabench/A-D.sim
    - resources/downloads/napabench/A-E.sim
    - resources/downloads/napabench/B-C.sim
    - resources/downloads/napabench/B-D.sim
    - resources/downloads/napabench/B-E.sim
    - resources/downloads/napabench/C-D.sim
    - resources/downloads/napabench/C-E.sim
    - resources/downloads/napabench/D-E.sim
  score: bitscore
  truth:
    A: resources/downloads/napabench/A.fo
    B: resources/downloads/napabench/B.fo
    C: resources/downloads/napabench/C.fo
    D: resources/downloads/napabench/D.fo
    E: resources/downloads/napabench/E.fo
