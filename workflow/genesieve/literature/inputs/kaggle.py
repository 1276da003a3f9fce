"""Download the competition's files with the user's own Kaggle login."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import kagglehub

from genesieve.errors import InputError

COMPETITION = "msk-redefining-cancer-treatment"


def download_competition(targets: Iterable[str | Path]) -> None:
    """Copy to each path the competition's file of that name, such as `training_text.zip`."""
    targets = [Path(target) for target in targets]
    try:
        folder = Path(kagglehub.competition_download(COMPETITION))
    except Exception as error:  # kagglehub's errors share no base class
        raise InputError(
            f"Kaggle's files could not be downloaded: {error}\nGive kagglehub your API token, and "
            f"accept the rules at https://www.kaggle.com/competitions/{COMPETITION}/rules. Or "
            "download the files yourself, and name them under `variants` and `text`."
        ) from error
    for target in targets:
        shutil.copyfile(folder / target.name, target)
