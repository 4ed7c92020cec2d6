"""These failures are expected. A message gives the cause and the remedy; the class gives the exit code."""


class NocError(Exception):
    """Something failed while running."""

    exit_code = 1


class InputError(NocError):
    """The options, the corpus, the model file or the run folder cannot be used."""

    exit_code = 2


class LockedError(NocError):
    """Another driver holds the run."""

    exit_code = 4
