"""Words that give levels an order or a role, in English, German, French, Spanish, Portuguese, Italian and Dutch.

All are in lower case, without accents.
"""

import re


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split(', '))})\b")


NO = {"0", "false", "f", "no", "n", "nein", "falsch", "non", "faux", "falso", "nao", "nee", "onwaar", "nej", "nie"}
YES = {"1", "true", "t", "yes", "y", "ja", "j", "wahr", "oui", "vrai", "si", "verdadero", "sim", "vero", "waar", "tak"}

NO_ANSWER = _any_of(
    "(i )?(don'?t|do not) know.*, (i )?(would )?(prefer|rather) not .*, not (sure|applicable|stated|asked|answered), "
    "no (answer|response|opinion), refused?, refusal, declined?( to .*)?, unsure, unknown, dk, dk/(na|ref.*), "
    "weiss nicht, keine angabe, k\\. ?a\\., unbekannt, ne sai[st] pas, nsp, sans (reponse|opinion), no sabe.*, no se, "
    "no contesta, ns/nc, prefiero no .*, nao sabe.*, nao sei, non so, non risponde, weet (ik )?niet, geen mening"
)

CALENDARS = (
    "january february march april may june july august september october november december",
    "januar februar marz april mai juni juli august september oktober november dezember",
    "januar februar mrz april mai juni juli august september oktober november dezember",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "januari februari mrt april mei juni juli augustus september oktober november december",
    "monday tuesday wednesday thursday friday saturday sunday",
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "lunes martes miercoles jueves viernes sabado domingo",
    "segunda-feira terca-feira quarta-feira quinta-feira sexta-feira sabado domingo",
    "lunedi martedi mercoledi giovedi venerdi sabato domenica",
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
)

# Scales that are not made of a side and a strength. A stroke joins words of one rank.
LADDERS = (
    "never, almost never/very rarely, rarely/seldom, occasionally, sometimes, about half the time, often/frequently, "
    "usually/most of the time, very often/very frequently, almost always, always/all the time",
    "never, yearly/annually, quarterly, monthly, weekly, daily, hourly",
    "terrible/awful, very poor/very bad, poor/bad, below average, fair, average/ok/okay, above average, good, "
    "very good, great, excellent, outstanding",
    "not at all, very little, a little/slightly, somewhat, moderately, quite a bit, very/very much/a lot, "
    "extremely/a great deal",
    "none, minimal, mild, moderate, severe, very severe, critical",
    "aaa, aa+, aa, aa-, a+, a, a-, bbb+, bbb, bbb-, bb+, bb, bb-, b+, b, b-, ccc+, ccc, ccc-, cc",
    "xxs, xs, s, m, l, xl, xxl/2xl, xxxl/3xl",
    "nie, sehr selten, selten, gelegentlich, manchmal, oft/haufig, meistens, sehr oft/sehr haufig, immer",
    "jamais, rarement, parfois/quelquefois, souvent, tres souvent, toujours",
    "nunca, casi nunca/quase nunca, rara vez/raramente, a veces/algunas veces/as vezes, "
    "a menudo/frecuentemente/frequentemente, casi siempre/quase sempre, siempre/sempre",
    "nada, poco/pouco, algo, bastante, mucho/muito",
    "mai, raramente, a volte/qualche volta, spesso, sempre",
    "nooit, zelden, soms, vaak, meestal, altijd",
)

MIDDLE = _any_of(
    "neither, neutral, undecided, medium, med, middle, average, moderate, (about )?the same, weder, teils, "
    "unentschieden, mittel, ni, neutre, moyen(ne)?, regular, indiferente, medi[oa], neutr[oa], nem, ne, noch, "
    "neutraal, gemiddeld"
)
FOR = _any_of(
    "agree, satisfied, likely, important, happy, good, high, large, easy, better, positive, approve, support, favou?r, "
    "interested, confident, useful, helpful, comfortable, concerned, familiar, effective, like, true, "
    "zu, zustimmung, einverstanden, zufrieden, wahrscheinlich, wichtig, gut, hoch, "
    "d'accord, satisfaite?, probable, importante?, bon(ne)?, elevee?, "
    "acuerdo, satisfech[oa], buen[oa], alt[oa], concordo, satisfeit[oa], bom, boa, "
    "d'accordo, soddisfatt[oa], buon[oa], eens, tevreden, belangrijk, goed, hoog"
)
AGAINST = _any_of(
    "disagree, (dis|un)satisfied, unlikely, unimportant, unhappy, bad, poor, low, small, difficult, hard, worse, "
    "negative, disapprove, oppose, uninterested, unhelpful, uncomfortable, unconcerned, unfamiliar, ineffective, "
    "dislike, untrue, lehne, ablehnung, unzufrieden, unwahrscheinlich, unwichtig, schlecht, niedrig, gering, "
    "desaccord, insatisfaite?, improbable, mauvaise?, faible, desacuerdo, insatisfech[oa], mal[oa], baj[oa], "
    "discordo, insatisfeit[oa], ruim, baix[oa], disaccordo, insoddisfatt[oa], bass[oa], "
    "oneens, ontevreden, onbelangrijk, slecht, laag"
)
NOT = _any_of("not, nicht, pas, no, nada, nao, non, niente, nulla, niet")
NOT_QUITE = _any_of("not (very|so|too|that|really), weniger, nicht so, peu, pas tres, (?<!un )poco, (?<!um )pouco")
STRENGTHS = (
    (3.0, _any_of("extremely, completely, totally, entirely, very strongly, ausserst, totalmente, completamente")),
    (
        2.0,
        _any_of(
            "strongly, very, highly, at all, much, a great deal, sehr, voll, vollig, stark, uberhaupt, gar, "
            "tres, tout, totalement, fortement, muy, nada, muito, fortemente, molto, niente, nulla, zeer, helemaal"
        ),
    ),
    (0.8, _any_of("mostly, quite, fairly, ziemlich, assez, bastante, abbastanza")),
    (0.7, _any_of("moderately, moderadamente")),
    (0.5, _any_of("somewhat, rather, tend, partly, eher, plutot, algo, parcialmente, piuttosto, enigszins")),
    (0.3, _any_of("slightly, a little, etwas, un poco, um pouco")),
)

NOTHING = {"none", "never", "current", "zero", "keine", "aucun", "ninguno", "nenhum", "nessuno", "geen"}
BELOW = "under|below|less|fewer|up to|younger|unter|bis|weniger|moins|jusqu|menos|hasta|ate|meno|fino|minder|tot"
ABOVE = "over|above|more|up|older|plus|uber|ab|mehr|alter|mas|mais|acima|oltre|piu|meer|ouder"
RANGE_WORDS = "to|and|through|under|bis|a|et|y|e|ate|tot"
UNITS = {
    **{"k": 1e3, "tsd": 1e3, "thousand": 1e3, "mio": 1e6, "million": 1e6, "bn": 1e9},
    **{"minute": 1 / 1440, "min": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 360},
}
