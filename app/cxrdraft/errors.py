"""The errors that a user can correct. Any other exception is a bug."""


class CxrdraftError(Exception):
    """A problem with input or setup. The message is one line and says what to do."""


class TryAgainError(CxrdraftError):
    """A passing fault of this machine and not of the input: the same request may succeed."""


class RefusalError(CxrdraftError):
    """An input that is not drafted. `code` is stable; `detail` holds no patient data."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail
