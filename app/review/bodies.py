"""What the API takes as JSON. Types are strict, and an unknown field is an error."""

from datetime import date
from typing import Annotated, Any, TypeVar

from flask import abort, request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic import StringConstraints as Length

from catalog.review.rights import Status
from catalog.review.verdicts import FLOOD_TOPIC, Verdict

LARGEST_ID = 2**31 - 1
LONGEST_NAME = 200
LONGEST_NOTE = 5000
LONGEST_TOPIC = 1000


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("it holds a NUL character")
    return text.replace("\r\n", "\n").strip()


def _not_blank(text: str) -> str:
    if not text:
        raise ValueError("it is empty")
    return text


Filled = AfterValidator(_not_blank)
Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Name = Annotated[str, Length(max_length=LONGEST_NAME), AfterValidator(_storable)]
Text = Annotated[str, Length(max_length=LONGEST_NOTE), AfterValidator(_storable)]
Topic = Annotated[str, Length(max_length=LONGEST_TOPIC), AfterValidator(_storable), Filled]


class Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)

    def given(self) -> dict[str, Any]:
        """The fields that were sent. Their defaults matter only where something is made."""
        return self.model_dump(exclude_unset=True, exclude={"was"})


class NewRange(Body):
    start: Seconds
    end: Seconds


class OnTopic(Body):
    topic: Topic = FLOOD_TOPIC


class NewVerdict(NewRange, OnTopic):
    verdict: Verdict


class NewNote(NewRange):
    text: Annotated[Text, Filled]


class NewRight(NewRange):
    status: Status
    holder: Name = ""
    expires: date | None = None


class NewItem(NewRange):
    video_id: Id
    note: Text = ""


class NewList(Body):
    name: Annotated[Name, Filled]


class Move(Body):
    before: Id | None


class RangeFields(Body):
    start: Seconds = 0
    end: Seconds = 0


class NoteFields(RangeFields):
    text: Annotated[Text, Filled] = ""


class RightFields(RangeFields):
    status: Status = "unknown"
    holder: Name = ""
    expires: date | None = None


class ItemFields(RangeFields):
    note: Text = ""


class ListFields(Body):
    name: Name = ""
    revision: int = 0


class NoteChange(NoteFields):
    was: NoteFields = Field(default_factory=NoteFields)


class RightChange(RightFields):
    was: RightFields = Field(default_factory=RightFields)


class ItemChange(ItemFields):
    was: ItemFields = Field(default_factory=ItemFields)


class ListDeletion(Body):
    was: ListFields = Field(default_factory=ListFields)


class Renaming(NewList, ListDeletion):
    pass


Model = TypeVar("Model", bound=Body)


def read(model: type[Model]) -> Model:
    """The request's body. Answers 400, naming the field, if it does not fit."""
    try:
        return model.model_validate_json(request.get_data() or b"{}")
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"]))[:LONGEST_NAME]
        cause = fault["msg"].removeprefix("Value error, ")
        abort(400, f"{f'`{field}`' if field else 'the body'}: {cause[0].lower()}{cause[1:]}")
