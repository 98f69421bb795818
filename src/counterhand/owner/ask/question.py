"""The limits on a question, whichever way it is answered."""

from counterhand.core.errors import CounterhandError
from counterhand.core.text import clean_document

MOST_QUESTION_CHARACTERS = 4000


def checked_question(question: str) -> str:
    if len(question) > MOST_QUESTION_CHARACTERS:
        raise CounterhandError(f"A question may have {MOST_QUESTION_CHARACTERS:,} characters. Shorten it.")
    if not (question := clean_document(question)):
        raise CounterhandError("The question is empty. Leave it out to have a conversation.")
    return question
