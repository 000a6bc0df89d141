"""The one error that users are meant to see."""


class InputError(Exception):
    """Something that the user can fix. The message is one line that names the file and the cause."""
