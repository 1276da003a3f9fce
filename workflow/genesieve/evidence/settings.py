"""The settings of a study that joins others by gene."""

from pydantic import Field

from genesieve.settings import File, Listed, Settings

LEVEL = 0.05  # an overlap with a smaller adjusted p-value is said to exceed chance


class Study(Settings):
    """Studies are named as ``analysis/name``."""

    studies: Listed[str] = Field(min_length=2, max_length=20)
    """The studies to join."""
    orthologs: str | None = None
    """The alignment whose orthologs carry genes between species; by default, one of `studies`."""
    min_probability: float = Field(0.5, ge=0.5, le=1)
    """How likely a pair of orthologs must be to carry evidence."""
    species: dict[str, str] = Field(default={})
    """The alignment's name for a study's species, where the study's genes leave doubt."""
    report_in: str | None = None
    """The species whose genes the table lists; by default, that of most studies."""
    aliases: File | None = None
    """An HGNC, NCBI gene_info or STRING aliases file that gives the studies' ids their symbols."""
    simulated: bool = False
    """Whether any joined study is simulated. The workflow sets it."""

    @property
    def bridge(self) -> str | None:
        """The alignment that links species, if there is one."""
        among = (name for name in self.studies if name.startswith("alignment/"))
        return self.orthologs or next(among, None)

    @property
    def joined(self) -> list[str]:
        """Every study that is read."""
        return list(dict.fromkeys([*self.studies, *filter(None, [self.bridge])]))
