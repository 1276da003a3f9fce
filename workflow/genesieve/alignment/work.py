"""The format of the files under work/, which one rule hands to the next."""

from genesieve.storage import Store

WORK = Store("a work file", "delete it and run again", version=1)
