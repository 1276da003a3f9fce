from .mentions.finder import find_variants as find_variants
from .mentions.names import normalise_variant as normalise_variant
