"""The fixed lists of words that surveys and directories of places use.

Entries are spelt as people write them, and looked up by `plain`. No list may depend on a table's
rows, or one person's answer could change how another's is read.
"""

# ruff: noqa: RUF001 (the Greek, Cyrillic and Turkish letters are meant)

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping


def plain(text: str) -> str:
    """Return text as lower-case words with single spaces, and no accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f'\u2019`]", "", letters)))


def _words(listed: str) -> frozenset[str]:
    return frozenset(plain(entry) for entry in listed.split(","))


def _graded(grades: Mapping[float, str]) -> dict[str, float]:
    return {word: grade for grade, listed in grades.items() for word in _words(listed)}


TICKS = frozenset("✓✔☑✅√🗸☒")
# A cell with nothing in it, as programs write one. BLANK_MEANS applies to these.
EMPTY = frozenset(["", "null", "na", "nan", "-", "\u2013", "\u2014"])
NOT_GIVEN = frozenset(["?", "n/a", "#n/a"])

YES = _words(
    """yes, y, true, t, x, checked, selected, ja, j, já, jah, jā, oui, sí, sim, tak, ano, da, igen,
    kyllä, taip, evet, да, так, ναι, wahr, waar, vrai, verdadero, verdadeiro, vero"""
)
NO = _words(
    """no, n, false, f, unchecked, not selected, nein, nee, neen, nej, nei, non, não, nie, ne, nem,
    nu, ei, hayır, hayir, нет, не, ні, όχι, falsch, onwaar, faux, falso, nicht gewählt"""
)
DONT_KNOW = _words(
    """don't know, do not know, I don't know, I do not know, dk, unknown, not sure, I'm not sure,
    unsure, uncertain, can't say, no opinion, no answer, not answered, not applicable, n/a,
    does not apply, prefer not to say, prefer not to answer, I prefer not to say, rather not say,
    refused, skipped, missing,
    weiß nicht, weiß ich nicht, ich weiß nicht, ich weiß es nicht, keine Angabe, keine Antwort,
    k.A., unsicher, weet niet, weet ik niet, ik weet het niet, geen mening, geen antwoord, n.v.t.,
    nvt, niet van toepassing, ne sais pas, ne sait pas, je ne sais pas, nsp, sans avis,
    sans opinion, sans réponse, no sé, no lo sé, no sabe, no contesta, ns/nc, sin respuesta,
    non so, non lo so, nessuna risposta, não sei, não sabe, sem resposta, nie wiem,
    trudno powiedzieć, nevím, neviem, ne vem, ne znam, nu știu, nem tudom, vet inte, vet ej,
    vet ikke, ved ikke, en tiedä, en osaa sanoa, ei tea, nezinu, nežinau, bilmiyorum, не знаю,
    затрудняюсь ответить, не знам, δεν ξέρω, δεν γνωρίζω"""
)

# Some scales end at "very important", and others go on to "extremely important". A cell alone
# cannot tell which, so both are a 5, and this much more puts the second first among a person's own.
ABOVE_THE_TOP = 5.001
RATINGS = _graded(
    {
        1: """not at all important, not important at all, not important, not at all,
        very unimportant, extremely unimportant, completely unimportant, of no importance,
        strongly disagree, disagree strongly, completely disagree, totally disagree,
        überhaupt nicht wichtig, gar nicht wichtig, nicht wichtig, völlig unwichtig, sehr unwichtig,
        stimme überhaupt nicht zu, stimme gar nicht zu, helemaal niet belangrijk, niet belangrijk,
        zeer onbelangrijk, helemaal oneens, helemaal mee oneens, zeer oneens, pas du tout important,
        pas important du tout, pas important, pas du tout d'accord, nada importante,
        sin importancia, totalmente en desacuerdo, muy en desacuerdo,
        per niente importante, per nulla importante, discordo totalmente""",
        2: """slightly important, a little important, of little importance, not very important,
        not so important, not too important, less important, low importance, unimportant,
        somewhat unimportant, slightly unimportant, fairly unimportant, disagree, somewhat disagree,
        slightly disagree, tend to disagree, mostly disagree, weniger wichtig, wenig wichtig,
        eher unwichtig, eher nicht wichtig, unwichtig, stimme nicht zu, stimme eher nicht zu,
        onbelangrijk, niet zo belangrijk, een beetje belangrijk, oneens, mee oneens, peu important,
        pas d'accord, plutôt pas d'accord, poco importante, en desacuerdo, pouco importante,
        discordo""",
        3: """moderately important, somewhat important, of average importance, neutral, undecided,
        neither, neither important nor unimportant, neither unimportant nor important,
        neither agree nor disagree, neither disagree nor agree, teils teils, weder noch,
        mäßig wichtig, neutraal, enigszins belangrijk, moyennement important, neutre,
        ni d'accord ni pas d'accord, moderadamente importante, algo importante,
        ni de acuerdo ni en desacuerdo, moderatamente importante, neutro""",
        4: """important, fairly important, quite important, rather important, agree, somewhat agree,
        slightly agree, tend to agree, mostly agree, wichtig, eher wichtig, ziemlich wichtig,
        stimme zu, stimme eher zu, belangrijk, redelijk belangrijk, eens, mee eens, assez important,
        plutôt important, d'accord, plutôt d'accord, importante, bastante importante, de acuerdo,
        abbastanza importante, d'accordo, concordo""",
        5: """very important, highly important, strongly agree, agree strongly, completely agree,
        totally agree, sehr wichtig, stimme voll zu, stimme voll und ganz zu, zeer belangrijk,
        heel belangrijk, erg belangrijk, helemaal eens, helemaal mee eens, zeer eens,
        très important, tout à fait d'accord, muy importante, totalmente de acuerdo, muy de acuerdo,
        molto importante, muito importante, concordo totalmente""",
        ABOVE_THE_TOP: """extremely important, essential, absolutely essential, äußerst wichtig,
        extrem wichtig, uiterst belangrijk, extrêmement important, extremadamente importante,
        estremamente importante, extremamente importante""",
    }
)

# The words for a short trip, which is an item although no place has a field for it.
NEARNESS = _words(
    """distance, short distance, distance from home, distance to home, walking distance,
    travel distance, travel time, short trip, close to home, near home, near my home, close by,
    nearby, nearness, closeness, proximity, proximity to home, Entfernung, Nähe, Wohnortnähe,
    afstand, dichtbij, dicht bij huis, proximité, distancia, cercanía, distanza, vicinanza,
    proximidade"""
)

# Words that show a sentence to be one, and no list of codes.
PROSE = _words("i, a, an, the, is, are, it, of, to, for, about, and, but, or, not, never, my")

# Ordered words for a place's value. A column may use one of the two lists.
LEVELS = _graded({0: "very low", 1: "low", 2: "medium, moderate, mid", 3: "high", 4: "very high"})
QUALITIES = _graded(
    {
        0: "very poor, very bad, terrible",
        1: "poor, bad",
        2: "fair, average",
        3: "good",
        4: "very good",
        5: "excellent",
    }
)
