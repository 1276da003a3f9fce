"""The errors that users are meant to read."""

FAILURE_PREFIX = "genesieve: "


class InputError(ValueError):
    """A fault the user can fix. The message names the file, the place and the cause."""
