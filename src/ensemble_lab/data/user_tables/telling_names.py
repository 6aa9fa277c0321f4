"""What a column's name says of its role."""

import re


def _words(name: str) -> str:
    """In lower case and parted by single spaces, however they were joined."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.casefold()))


_TAG = r" ?(?:id|n[or]|num|number|name|code|#)"
_BEINGS = "subject|subj|patient|participant|respondent|volunteer|person|donor|speaker|writer|user"
# On their own, these as often name a kind of thing.
_THINGS = "animal|site|centre|center|lab|device"
_SOURCE = re.compile(rf"(?:{_BEINGS}|session|batch|hospital|clinic)(?:{_TAG})?|(?:{_THINGS}){_TAG}")
_ID = re.compile(r"(?:.* )?id|id .*|animal")
_KIND = re.compile(r"\b(?:type|kind|class|category|status|level|grade|gender|sex|colou?r)\b")
_VISIT = re.compile(rf"(?:session|visit|trial|run|block)(?:{_TAG})?")
_MOMENT = re.compile(r"(?:.* )?(?:date|datetime|timestamp)|.* at|time|day|ts")
_TIME_WORD = re.compile(
    r"\b(?:time|t|epoch|step|frame|(?:sec|second|minute|hour|day|week|month|year)s?)\b"
)


def names_source(name: str) -> bool:
    return bool(_SOURCE.fullmatch(_words(name)))


def names_id(name: str) -> bool:
    """Of a source, or else a code for a category, as "region_id" is and "type_id" surely is."""
    return names_source(name) or bool(
        _ID.fullmatch(_words(name)) and not _KIND.search(_words(name))
    )


def names_visit(name: str) -> bool:
    """These are often numbered anew for each subject."""
    return bool(_VISIT.fullmatch(_words(name)))


def names_moment(name: str) -> bool:
    return bool(_MOMENT.fullmatch(_words(name)))


def speaks_of_time(name: str) -> bool:
    """As a clock's does, and also that of a duration."""
    return bool(_TIME_WORD.search(_words(name)))
