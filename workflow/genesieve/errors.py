"""The one error that users are meant to read."""


class InputError(ValueError):
    """A fault the user can fix. The message names the file, the place and the cause."""
