"""Field types for a platform's JSON records, which each reader declares as pydantic models."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from counterhand.core.errors import BadValueError
from counterhand.core.text import quoted

T = TypeVar("T")
JsonObject = dict[str, Any]


def objects_in(value: Any) -> list[JsonObject]:
    """Flatten a list, a list of pages or a single object into a list of objects."""
    if isinstance(value, list):
        return [found for item in value for found in objects_in(item)]
    return [value] if isinstance(value, dict) else []


# Accepts a string or a number. Null becomes an empty string.
Text = Annotated[
    str, BeforeValidator(lambda value: "" if value is None else value), AfterValidator(str.strip)
]
Flag = Annotated[
    bool | None, BeforeValidator(lambda value: value.strip() if isinstance(value, str) else value)
]
# Anything but a list counts as an empty one.
Items = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [])]
Objects = Annotated[list[T], BeforeValidator(objects_in)]


class JsonRecord(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @classmethod
    def parse(cls, value: JsonObject) -> Self:
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            problem = error.errors()[0]
            key = [part for part in problem["loc"] if isinstance(part, str)][-1]
            if problem["type"].startswith("bool"):
                raise BadValueError(f"{key} is {quoted(problem['input'])}, not true or false") from None
            fault = "is missing" if problem["type"] == "missing" else "is not text or a number"
            raise BadValueError(f"{key} {fault}") from None
