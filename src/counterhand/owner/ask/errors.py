"""How a question can end without an answer. Any other `CounterhandError` is for the owner to put right."""

from counterhand.core.errors import CounterhandError


class NoAnswerError(CounterhandError):
    """The model failed at this question, and may manage the next."""


class ContextOverflowError(NoAnswerError):
    def __init__(self) -> None:
        super().__init__(
            "The question and its results do not fit the model's context, so it was not answered. Ask "
            "something narrower, or raise model.context_tokens (with openai, the server's own setting too)."
        )


class UnreadableCallError(Exception):
    """The model server itself could not read the call that the model wrote."""


class NoModelError(CounterhandError):
    """No model server answers."""


class NotDownloadedError(NoModelError):
    """The model server answers, and lacks the model."""


class TimedOutError(NoAnswerError):
    """It says nothing of what the model would have answered."""


class UnknownPlaceError(CounterhandError):
    """A server that may pass requests on would not say whether it does."""
