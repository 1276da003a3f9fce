"""The format of the files under work/, which one rule hands to the next."""

from genesieve.storage import Store

# Version 1 has no symbols, synonyms, true pairs or lineages of GO terms.
WORK = Store("a work file", "delete it and run again", version=2)
