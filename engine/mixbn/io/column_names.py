"""The roles that the names of columns suggest."""

import re

_NUMBER = "(no|nr|num|number|n|var|id|index|count|code|name)?"
_STUDY = "(st|study|esm|ema|diary)?"
# For each role, patterns for a whole name without case or punctuation, best first.
ROLE_NAMES = {
    "id": [
        f"{_STUDY}(subj|subject|sub|participant|person|patient|client|user|pp|ppn|ppt|respondent"
        f"|proband|vp|teilnehmer|deelnemer|proefpersoon|participante|sujet){_NUMBER}",
        f"{_STUDY}(p|s|u|pt|pat|part|case|record|connection)?id",
        f"(alias|name|pseudonym|code|case|individual|run|series|rep|replicate){_NUMBER}",
        ".*(participant|subject|patient|person|user|device)(id|identifier|code|name|key|label)",
    ],
    "period": [f"{_STUDY}(period|phase|wave|burst|fase|periode){_NUMBER}"],
    "day": [f"{_STUDY}(day|dag|tag|jour|dia|día|date|datum|fecha)({_NUMBER}|ofstudy|ofyear)"],
    "beep": [
        f"{_STUDY}(beep|prompt|signal|ping|notification|tp|slot)({_NUMBER}|(of|in|per)day)",
        f"(occasion|moment|timepoint|measurement|assessment|session|obs|observation){_NUMBER}",
        "timeofday|daypart|partofday",
    ],
    "time": [f"(time|t|tijd|zeit|hour|week|month|wave){_NUMBER}"],
}
REPLICATE_NAME = re.compile(f"(run|series|rep|replicate){_NUMBER}")
GROUP_NAME = re.compile(
    r".*(group|groep|gruppe|condition)|arm|treatment|diagnosis|cohort|sex|gender|stage|site|class"
)


def squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def names_people(name: str) -> bool:
    return bool(re.fullmatch("|".join(ROLE_NAMES["id"]), squashed(name)))
