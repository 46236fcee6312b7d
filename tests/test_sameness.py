import pytest

from augment_core.text.sameness import compared_form


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Stra\u00dfe  7\n", " STRASSE 7"),
        ("na\u00efve", "nai\u0308ve"),
        ("\uff21\uff22\uff23\u00a0\ufb01ne", "abc fine"),
        (["It", "is", "n't", "."], "It isn't."),
    ],
)
def test_copies_have_one_form(one, other):
    assert compared_form(one) == compared_form(other)


@pytest.mark.parametrize(("one", "other"), [("1 23", "12 3"), ("na\u00efve", "naive")])
def test_other_texts_do_not(one, other):
    assert compared_form(one) != compared_form(other)
