"""The one kind of error that a command reports in a line, with no traceback."""


class UserError(Exception):
    """Something that the user can put right. The message names it, and holds no key or stored text."""
