"""The failures that users see as a message instead of a traceback."""


class AbtransformsError(Exception):
    """A run could not finish, through no fault of its configuration. The CLI exits with 1."""


class InputError(AbtransformsError, ValueError):
    """The configuration or the data is wrong, and nothing was changed. The CLI exits with 2."""
