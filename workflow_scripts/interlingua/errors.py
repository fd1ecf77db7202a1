"""The one exception that reaches users without a traceback."""


class UserError(ValueError):
    """A mistake that the user can mend. The message names the file, line or key."""


class UnableError(UserError):
    """The model is not of a kind that can do this, as an encoder cannot translate."""
