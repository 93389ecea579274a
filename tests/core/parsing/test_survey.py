"""Surveys as their tools export them. Answers are written as Y, N, ? and ! (unreadable)."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipkq_plugin.core.errors import PipkqError
from pipkq_plugin.core.parsing import words
from pipkq_plugin.core.parsing.pairing import pair_columns
from pipkq_plugin.core.parsing.survey import SurveyOptions, read_survey

CRITERIA = ("taste", "price", "service")


def read(columns, criteria=None, column_map=(), **options):
    options = SurveyOptions(**options)
    columns = {name: np.array(cells, dtype=object) for name, cells in columns.items()}
    criteria = criteria or [name for name in CRITERIA if name in columns] or CRITERIA
    pairing = pair_columns(
        list(columns),
        criteria,
        dict(column_map),
        taken=[options.key_field],
        choices=options.choices_field,
    )
    assert not pairing.unpaired
    return read_survey(columns, len(next(iter(columns.values()))), pairing, options)


def letters(survey):
    return ["".join("NY?"[cell] for cell in row) for row in survey.answers.cells]


def column(cells, **options):
    survey = read({"taste": cells.split("|") if isinstance(cells, str) else cells}, **options)
    assert [cell.row for cell in survey.bad_cells] == np.flatnonzero(survey.unreadable).tolist()
    return "".join(np.where(survey.unreadable, "!", letters(survey)))


@pytest.mark.parametrize(
    ("cells", "options", "right"),
    [
        ("Ja|Nein|N/A|Oui|non|Sí|si|NÃO|Tak|Да|нет|Ναι|Kyllä|ei|✔\ufe0f", {}, "YN?YNYYNYYNYYNY"),
        ("Don’t know|weiss nicht|Je ne sais pas|Not sure / no opinion|maybe", {}, "????!"),
        (
            "Not at all important|Slightly important|Moderately important|Important|Essential!",
            {},
            "NNNYY",
        ),
        ("Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree", {}, "NNNYY"),
        ("Slightly important|Moderately important|Important", {"matters_from": 3}, "NYY"),
        ("Moderately important|Important", {"matters_from": 7}, "NY"),
        ("5 - Very important|1 - Not at all|4 = a lot|Agree (4)|2. Disagree|4 stars", {}, "YNYYNY"),
        ("1 - Yes|2 - No|9 - Don't know|6 - N/A|0 = no", {"matters_from": 4}, "YN??N"),
        ("1 - Very important|5 - Not at all important", {}, "YN"),
        ("7 - Strongly agree|4 km|room 4", {}, "!!!"),
        ("7 - Strongly agree|4 - Neutral|5 - Somewhat agree", {"scale_high": 7}, "YNY"),
        ("1|0|2|5|99|-99|50", {}, "YN!!??!"),
        ("5|4|3,5|1|0|99|-99|-1|999|6|9", {"matters_from": 4}, "YYNNN????!!"),
        ("7|5|4|0|8|99", {"matters_from": 5, "scale_low": 1, "scale_high": 7}, "YYN???"),
        ("10|7|6|0|11|99", {"matters_from": 7}, "YYNN!?"),
        ("99|60|59|999", {"matters_from": 60}, "YYN?"),
        ("2|1|0|-2|-99", {"matters_from": 1}, "YYN!?"),
        ("2|1|0|-2|-9", {"scale_low": -2, "scale_high": 2}, "YYNN?"),
        ("1|2|3|5|Very important", {"scale_low": 5, "scale_high": 1}, "YYNNY"),
        ("1|2.0|3|", {"answer_map": [("1", "yes"), ("2", "No")]}, "YN!?"),
        ([1, 2.0, True, None], {"answer_map": [("1", "no"), ("2", "yes")]}, "NYY?"),
        (
            "x|Important|meh|vital",
            {"answer_map": [("X", "no"), ("important", "3"), ("Meh", "1"), ("vital", "5")]},
            "NNNY",
        ),
        ("on|off", {"answer_map": [("on", "1"), ("off", "0")]}, "YN"),
        ("++|+|-", {"answer_map": [("++", "5"), ("+", "3"), ("-", "no")]}, "YNN"),
        ("1|| |NULL|don't know|N/A|99", {"blank_is_no": True}, "YNNN???"),
        ("Taste|Good taste|Price|I never think about the taste at all", {}, "YY!!"),
        ("Flavour", {"answer_map": [("flavour", "taste")]}, "Y"),
    ],
)
def test_what_cells_mean(cells, options, right):
    assert column(cells, **options) == right


def test_no_word_is_in_two_lists():
    lists = [words.YES, words.NO, words.DONT_KNOW, words.RATINGS, words.NEARNESS, words.EMPTY]
    assert len(set().union(*lists)) == sum(map(len, lists))


def test_words_are_as_strong_as_their_numbers():
    scale = ["Not at all important", "Slightly important", "Neutral", "Important", "Very important"]
    for cells in (scale, [1, 2, 3, 4, 5], ["1 - x1", "2", "3.0", "4 - y1", "5"]):
        strength = read({"taste": [*cells, "yes", None]}, matters_from=4).answers.strength
        np.testing.assert_equal(strength[:, 0], [0, 0.25, 0.5, 0.75, 1, np.nan, np.nan])
    very, extremely = read({"taste": ["Very important", "Extremely important"]}).answers.strength
    assert extremely > very


@pytest.mark.parametrize(
    ("cell", "right"),
    [
        ("Taste;Price", "YY?"),
        ("taste, service", "Y?Y"),
        ("price service", "?YY"),
        ("parking_lot wifi shade seats price toilets", "?Y?"),
        ("Taste, I have never thought about price", "Y??"),
        ("Low prices;Friendly service;", "?YY"),
        ("Parking;Taste", "Y??"),
        ("Taste;Other: never mind price", "Y??"),
        ("Cheap, but decent, Taste", "YY?"),
        ("3 1", "Y?Y"),
        ("", "???"),
    ],
)
def test_one_column_of_choices(cell, right):
    answer_map = [("Cheap, but decent", "price"), ("1", "taste"), ("3", "service")]
    for blank_is_no in (False, True):
        survey = read(
            {"q": [cell, "Don't know"]},
            choices_field="q",
            answer_map=answer_map,
            blank_is_no=blank_is_no,
        )
        assert letters(survey) == [right.replace("?", "N") if blank_is_no else right, "???"]
        assert not survey.unreadable.any()


def test_choices_that_are_no_item_are_reported():
    columns = {"q": ["Parking", "Taste;Wifi", "Close to home"]}
    survey = read(columns, choices_field="q")
    assert survey.unreadable.tolist() == [True, False, False]
    assert survey.other_choices == ["parking", "wifi", "distance"]
    survey = read(columns, column_map={"distance": "q"}, choices_field="q")
    assert letters(survey) == ["????", "Y???", "???Y"]


def test_ranks():
    columns = {
        "taste": [1, "3rd", 4, ""],
        "price": [2, "1st", 5, 99],
        "service": [3, "2nd", "", "x1"],
    }
    survey = read(columns, ranks=True)
    assert letters(survey) == ["YYN", "NYY", "NN?", "???"]
    assert survey.answers.strength[:2].tolist() == [[1, 0.5, 0], [0, 1, 0.5]]
    assert survey.answers.strength[2, 0] > survey.answers.strength[2, 1]
    assert [(cell.row, cell.column) for cell in survey.bad_cells] == [(3, "service")]
    assert letters(read(columns, ranks=True, matters_from=1))[:2] == ["YNN", "NYN"]
    listed = read({"q": ["Service;Taste;Price;"]}, choices_field="q", ranks=True)
    assert listed.answers.strength.tolist() == [[0.5, 0, 1]]


def test_the_top_priority_by_name_label_or_map():
    top = ["Price", "Good taste", "Value for money", "Close to home", "2", "", "No opinion", "Wifi"]
    columns = {"taste": [""] * 8, "What counts? [Value for money]": [""] * 8, "top": top}
    survey = read(
        columns,
        ["taste", "price"],
        {"price": "value for money"},
        key_field="top",
        answer_map=[("2", "no"), ("2", "taste")],
    )
    assert survey.answers.declared.tolist() == [1, 0, 1, 2, 0, -1, -1, -1]
    assert [cell.value for cell in survey.bad_cells] == ["Wifi"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"answer_map": [("yes", "Ja bitte")]}, "ANSWER_MAP: the meaning 'Ja bitte' is not"),
        ({"answer_map": [("1", "yes"), ("1.0", "no")]}, "ANSWER_MAP: '1.0' has two meanings"),
        ({"scale_low": 1}, "SCALE_LOW, SCALE_HIGH: give"),
        ({"matters_from": 500}, "SCALE_LOW, SCALE_HIGH: give"),
        ({"matters_from": 8, "scale_high": 7}, "MATTERS_FROM: 8 is off the scale 1 to 7"),
    ],
)
def test_parameters_that_make_no_sense(options, cause):
    with pytest.raises(PipkqError, match=cause):
        column("1", **options)


CELLS = st.sampled_from(
    [None, "", "1", 1, 1.0, True, "0", 2, "5", 99, 3.5, "Ja", "Agree", "5 - a", "taste;price", "?"]
) | st.text(max_size=6)


@given(
    st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=6),
    st.sampled_from(
        [
            {},
            {"matters_from": 4},
            {"ranks": True},
            {"choices_field": "price"},
            {"blank_is_no": True},
        ]
    ),
)
def test_a_row_reads_the_same_alone(rows, options):
    def records(rows):
        columns = dict(zip(["taste", "price", "top"], zip(*rows, strict=True), strict=True))
        survey = read(columns, key_field="top", **options)
        answers = survey.answers
        strength = (
            np.full(answers.cells.shape, np.nan) if answers.strength is None else answers.strength
        )
        return np.column_stack(
            [answers.cells, strength, answers.declared, survey.unreadable, survey.blank]
        )

    np.testing.assert_equal(records(rows), np.concatenate([records([row]) for row in rows]))
