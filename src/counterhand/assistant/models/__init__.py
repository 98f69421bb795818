"""Model servers: one file for each API, behind `chat.ChatModel`."""

from counterhand.assistant.models.chat import ChatModel
from counterhand.assistant.models.ollama import Ollama
from counterhand.assistant.models.openai import OpenAI
from counterhand.core.model_settings import Model


def chat_model(settings: Model, seed: int | None = None) -> ChatModel:
    """Only Ollama is given the `seed`: some other servers refuse a field that they do not know."""
    return Ollama(settings, seed) if settings.provider == "ollama" else OpenAI(settings)
